//! A material in glTF's terms. Images are given by their index in the scene.

#[derive(Default)]
pub struct Material {
    pub name: String,
    /// Its index in the file.
    pub number: usize,
    pub colour: Colour,
    pub surface: Surface,
    /// Along u and v.
    pub wrap: [Wrap; 2],
    pub is_two_sided: bool,
}

/// What the `_d` texture is made of.
#[derive(Clone, Copy, PartialEq)]
pub struct Colour {
    pub image: Option<usize>,
    /// Linear red, green and blue.
    pub factor: [f32; 3],
    pub alpha_test: Option<AlphaTest>,
}

/// A texel is drawn if its alpha times `factor` reaches `cutoff`.
#[derive(Clone, Copy, PartialEq)]
pub struct AlphaTest {
    pub factor: f32,
    pub cutoff: f32,
}

/// What the `_n` texture is made of.
#[derive(Clone, Copy, PartialEq)]
pub struct Surface {
    pub normal_image: Option<usize>,
    pub normal_scale: f32,
    /// FBX and OBJ files put maps of heights in the same slot.
    pub normal_image_may_be_heights: bool,
    pub roughness_image: Option<usize>,
    pub roughness_form: RoughnessForm,
    pub roughness: f32,
    /// Its blue counts.
    pub metalness_image: Option<usize>,
    pub metalness: f32,
}

/// How a texel of the roughness image and the factor `roughness` make the roughness.
#[derive(Clone, Copy, PartialEq)]
pub enum RoughnessForm {
    /// Green times the factor.
    Green,
    /// One less green, times the factor.
    InvertedGreen,
    /// Alpha times one less the factor is the glossiness.
    GlossyAlpha,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

/// An image file. It is decoded only while a texture is made of it.
pub struct EncodedImage {
    /// What a message calls it.
    pub subject: String,
    pub extension: String,
    pub bytes: Vec<u8>,
}

impl Default for Colour {
    fn default() -> Self {
        Self { image: None, factor: [1.0; 3], alpha_test: None }
    }
}

impl Default for Surface {
    fn default() -> Self {
        Self {
            normal_image: None,
            normal_scale: 1.0,
            normal_image_may_be_heights: false,
            roughness_image: None,
            roughness_form: RoughnessForm::Green,
            roughness: 1.0,
            metalness_image: None,
            metalness: 0.0,
        }
    }
}

impl Material {
    pub fn subject(&self) -> String {
        super::warnings::subject("material", &self.name, self.number)
    }

    pub fn has_image(&self) -> bool {
        let Surface { normal_image, roughness_image, metalness_image, .. } = self.surface;
        [self.colour.image, normal_image, roughness_image, metalness_image].iter().any(Option::is_some)
    }

    pub fn is_finite(&self) -> bool {
        let mut numbers = self.colour.factor.to_vec();
        numbers.extend([self.surface.normal_scale, self.surface.roughness, self.surface.metalness]);
        numbers.extend(self.colour.alpha_test.iter().flat_map(|test| [test.factor, test.cutoff]));
        numbers.into_iter().all(f32::is_finite)
    }
}

pub fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

/// The result is between 0 and 1.
pub fn linear_to_srgb(value: f32) -> f32 {
    let value = value.clamp(0.0, 1.0);
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055 }
}
