//! `blkbuild refs`: what an asset uses, and what uses it.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::args::{Global, OneTarget};
use super::output::{BAD, BOLD, Console, DIM, plain, styled};
use crate::build::Workers;
use crate::classes::World;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result};
use crate::load::Loaded;
use crate::plan::Plan;
use crate::project::PresetKind;
use crate::references::{Direction, Graph, Node, Reached, memory};
use crate::text::{self, byte_size, counted, readable};

/// Show what an asset uses, what uses it, and the memory that it takes in the game. Writes nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  blkbuild refs wall_d\n  blkbuild refs house:rendInst --all")]
pub struct Args {
    /// An asset, as NAME or NAME:CLASS
    #[arg(value_name = "NAME[:CLASS]")]
    asset: String,
    /// Follow references through other assets too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    target: OneTarget,
}

struct Answer<'a> {
    plan: &'a Plan<'a>,
    subject: Node,
    uses: Reached,
    used_by: Reached,
    /// Of the subject and of all that it uses, at any depth.
    memory: FxHashMap<Node, Option<u64>>,
}

pub fn run(args: &Args, global: &Global, console: &mut Console) -> Result<()> {
    let project = global.open_project(&args.target.request(), console)?;
    if project.preset.is_some_and(|preset| preset.kind == PresetKind::Decentraland) {
        let error = Diagnostic::error("`refs` cannot tell what a scene uses, since its code names the files");
        return Err(error.with_code(Code::Unsupported));
    }
    let workers = Workers::new(None, None)?;
    let loaded = workers.run(|| Loaded::new(&project));
    let plan = loaded.plan(&args.target.request());
    console.report(&[&plan.scan.diagnostics_for_showing()[..], &plan.diagnostics].concat());
    if console.has_failed() {
        return Ok(());
    }
    let subject = find(&args.asset, &plan)?;
    let graph = workers.run(|| Graph::of(&plan));
    let follow = |direction| {
        let mut reached = graph.all(&subject, direction);
        reached.retain(|_, through| args.all || through.is_none());
        reached
    };
    let needed: Vec<Node> =
        [subject.clone()].into_iter().chain(graph.all(&subject, Direction::Uses).into_keys()).collect();
    let world = World::unhashed(&plan, true);
    let measure = |node: &Node| match node {
        Node::Own(id) => memory::of_asset(&world, *id),
        Node::Mounted { .. } => Ok(None),
        Node::Missing { .. } => Ok(Some(0)),
    };
    let measured: Vec<_> = workers.run(|| needed.par_iter().map(measure).collect());
    let mut errors = graph.errors.clone();
    errors.extend(measured.iter().filter_map(|size| size.clone().err()));
    let memory = needed.into_iter().zip(measured.into_iter().map(Result::unwrap_or_default)).collect();
    let answer =
        Answer { plan: &plan, uses: follow(Direction::Uses), used_by: follow(Direction::UsedBy), subject, memory };
    if console.json {
        console.json(&answer.to_json());
    } else {
        answer.print(console);
    }
    console.report(&errors);
    Ok(())
}

fn find(wanted: &str, plan: &Plan<'_>) -> Result<Node> {
    let scan = plan.scan;
    let own = scan.assets.iter().filter(|(_, asset)| asset.is_called(wanted)).map(|(id, _)| Node::Own(id));
    let mounted = scan.mounted.all().filter(|asset| {
        let spellings = [asset.name.to_string(), format!("{}:{}", asset.name, asset.class)];
        asset.unmounted.is_none() && spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(wanted))
    });
    let mounted = mounted.map(|asset| Node::Mounted { name: asset.name.clone(), class: asset.class.into() });
    let found: Vec<Node> = own.chain(mounted).collect();
    let error = match &found[..] {
        [only] => return Ok(only.clone()),
        [] => Diagnostic::error(format!("there is no asset `{wanted}`")).with_help(advice(wanted, plan)),
        several => {
            let spelled = several.iter().map(|node| format!("`{}:{}`", node.name(plan), node.class(plan)));
            Diagnostic::error(format!("{} have the name `{wanted}`", counted(several.len(), "asset")))
                .with_help(format!("write {}", spelled.collect::<Vec<_>>().join(" or ")))
        }
    };
    Err(error.with_code(Code::BadArgument))
}

fn advice(wanted: &str, plan: &Plan<'_>) -> String {
    let assets = plan.scan.assets.as_slice();
    let file = wanted.rsplit(['/', '\\']).next().unwrap_or(wanted);
    let name = wanted.rsplit_once(':').map_or(wanted, |(name, _class)| name);
    let names = || assets.iter().map(|asset| asset.name.as_str());
    let meant = assets.iter().find(|asset| asset.file.eq_ignore_ascii_case(file)).or_else(|| {
        let nearest = text::nearest(wanted, names()).or_else(|| text::nearest(name, names()))?;
        assets.iter().find(|asset| asset.name == nearest)
    });
    match meant {
        Some(asset) => format!("did you mean `{}:{}`?", asset.name, asset.class),
        None => "`blkbuild list` shows the assets".to_owned(),
    }
}

impl Answer<'_> {
    fn total_memory(&self) -> u64 {
        self.memory.values().flatten().sum()
    }

    fn unmeasured_count(&self) -> usize {
        self.memory.values().filter(|size| size.is_none()).count()
    }

    fn status(&self, node: &Node) -> &'static str {
        match node {
            Node::Own(id) if self.plan.placement(*id).pack.is_some() => "exported",
            Node::Own(_) => "not_exported",
            Node::Mounted { .. } => "mounted",
            Node::Missing { .. } => "missing",
        }
    }

    fn node_json(&self, node: &Node) -> Value {
        let placement = if let Node::Own(id) = node { Some(self.plan.placement(*id)) } else { None };
        json!({
            "name": readable(node.name(self.plan)),
            "class": readable(node.class(self.plan)),
            "status": self.status(node),
            "pack": placement.and_then(|placement| placement.pack.as_deref()).map(readable),
            "package": placement.and_then(|placement| placement.package.as_deref()).map(readable),
            "own_memory": self.memory.get(node),
        })
    }

    /// Keys may be added, but none is renamed or removed.
    fn to_json(&self) -> Value {
        let entry = |(node, through): (&Node, &Option<Node>)| {
            let mut entry = self.node_json(node);
            entry["through"] = json!(through.as_ref().map(|node| readable(node.name(self.plan))));
            entry
        };
        let mut answer = self.node_json(&self.subject);
        answer["memory"] = self.total_memory().into();
        answer["unmeasured"] = self.unmeasured_count().into();
        answer["uses"] = self.uses.iter().map(entry).collect();
        answer["used_by"] = self.used_by.iter().map(entry).collect();
        answer
    }

    fn whereabouts(&self, node: &Node) -> String {
        match node {
            Node::Own(id) => super::list::shown_pack(self.plan.placement(*id)),
            Node::Mounted { .. } => styled(DIM, "mounted"),
            Node::Missing { .. } => styled(BAD, "missing"),
        }
    }

    fn print(&self, console: &mut Console) {
        let plan = self.plan;
        let name = styled(BOLD, self.subject.name(plan));
        console.line(format_args!("{} {name}  {}", plain(self.subject.class(plan)), self.whereabouts(&self.subject)));
        for (title, reached) in [("uses", &self.uses), ("is used by", &self.used_by)] {
            let count = if reached.is_empty() { "nothing".to_owned() } else { counted(reached.len(), "asset") };
            console.line(format_args!("  {title} {count}"));
            let row = |(node, through): (&Node, &Option<Node>)| {
                let size = self.memory.get(node).copied().flatten().filter(|&size| size > 0);
                let through = through.as_ref().map(|node| styled(DIM, format_args!("through {}", node.name(plan))));
                let known = [plain(node.name(plan)), plain(node.class(plan)), self.whereabouts(node)];
                known.into_iter().chain([size.map(byte_size).unwrap_or_default()]).chain(through).collect()
            };
            console.table("    ", &reached.iter().map(row).collect::<Vec<_>>());
        }
        if plan.project.preset.is_some() {
            return;
        }
        let own = self.memory[&self.subject].map_or("an unknown amount".to_owned(), byte_size);
        let mut line =
            format!("  takes {own} in the game, and {} with all that it uses", byte_size(self.total_memory()));
        if self.unmeasured_count() > 0 {
            line += &format!(", apart from {} of unknown size", counted(self.unmeasured_count(), "asset"));
        }
        console.line(line);
    }
}
