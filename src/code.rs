//! The kinds of finding, each with an id that never changes, since scripts and review tools go by it.

macro_rules! codes {
    ($($variant:ident $id:literal $summary:literal;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $($variant),+
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn id(self) -> &'static str {
                match self {
                    $(Self::$variant => $id),+
                }
            }

            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$variant => $summary),+
                }
            }
        }
    };
}

codes! {
    UnusedRule "unused-rule" "A rule matches no file";
    ShadowedRule "shadowed-rule" "Earlier rules take every file that a rule matches";
    UnusedTag "unused-tag" "A tag names no folder that its rule reaches";
    PatternGroups "pattern-groups" "A pattern's groups differ from those of a usual regex engine";
    UnmatchedSource "unmatched-source" "No rule takes an image or a .dag";
    MisspeltKey "misspelt-key" "An unknown key is close to a known one";
    MisplacedKey "misplaced-key" "A key counts only in another block";
    WrongType "wrong-type" "A value is ignored, because its key takes another type";
    CaseClash "case-clash" "Two names differ only in case";
    ExportedSubfolder "exported-subfolder" "A folder has exported:b=no, but those below it are exported";
    BrokenReference "broken-reference" "A reference names no asset, or one that is not exported";
    MissingDependency "missing-dependency" "A reference leads into a package that is not a dependency";
    MissingFile "missing-file" "A file that an asset needs does not exist";
    ImpostorLods "impostor-lods" "A tree's LODs are not those that the game needs for an impostor";
    ImpostorShader "impostor-shader" "The game cannot tell which kind of impostor a tree has";
    ImpostorData "impostor-data" "A baked impostor has no measurements in impostor_data";
    ImpostorTextures "impostor-textures" "A baked impostor lacks one of its three textures";
    ImpostorPack "impostor-pack" "A tree is in the same pack as impostor_data";
    ShortForm "short-form" "A rule has the short form, which daBuild refuses";
    IdleCommand "idle-command" "An @ command has no effect";
    Unsupported "unsupported" "The project asks for something that blkbuild does not build";
    Unmounted "unmounted" "A folder or a pack built elsewhere cannot be read";
    SharedFile "shared-file" "Two targets or packages would write one file";
    ProtectedFile "protected-file" "The build would change a file that is not its own, or a release that has a patch";
    HeldBack "held-back" "A pack stays as it was, because one that must change with it failed";
    StrayFile "stray-file" "An output folder holds a file that no asset makes";
    Other "other" "Any other error or warning";
}
