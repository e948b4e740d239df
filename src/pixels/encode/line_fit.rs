//! Least squares for the endpoints of a block.

/// A line whose evenly spaced steps each hold some values.
pub struct LineFit {
    steps: i32,
    near_squared: i32,
    far_squared: i32,
    crossed: i32,
}

impl LineFit {
    /// From the number of values at each step. `None` if they all share one step.
    pub fn new(counts: &[i32]) -> Option<Self> {
        let mut line = Self { steps: counts.len() as i32 - 1, near_squared: 0, far_squared: 0, crossed: 0 };
        for (far, count) in (0..).zip(counts) {
            let near = line.steps - far;
            line.near_squared += count * near * near;
            line.far_squared += count * far * far;
            line.crossed += count * near * far;
        }
        (line.determinant() != 0).then_some(line)
    }

    fn determinant(&self) -> i32 {
        self.near_squared * self.far_squared - self.crossed * self.crossed
    }

    /// From the sum of the values at each step.
    pub fn ends(&self, sums: &[i32]) -> [f32; 2] {
        let weighted = (0..).zip(sums).map(|(far, sum)| ((self.steps - far) * sum, far * sum));
        let (near, far) = weighted.fold((0, 0), |total, term| (total.0 + term.0, total.1 + term.1));
        let scale = self.steps as f32 / self.determinant() as f32;
        [near * self.far_squared - far * self.crossed, far * self.near_squared - near * self.crossed]
            .map(|end| end as f32 * scale)
    }
}
