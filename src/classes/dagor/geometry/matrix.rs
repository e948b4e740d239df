//! Operations on matrices that `glam` lacks.

use glam::{Affine3, DMat3, DVec3, Mat3, Vec3};

use crate::blk::Block;

/// The matrix whose columns are the parameters `PREFIX0` to `PREFIX3`. They default to the identity's.
pub fn matrix_from_columns(block: &Block, prefix: &str) -> Affine3 {
    let identity = Affine3::IDENTITY.to_cols_array_2d();
    Affine3::from_cols_array_2d(&[0, 1, 2, 3].map(|at| block.point3(&format!("{prefix}{at}")).unwrap_or(identity[at])))
}

pub fn axis_lengths(axes: &Mat3) -> Vec3 {
    Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length())
}

pub fn with_unit_axes(matrix: &Affine3) -> Affine3 {
    let [x, y, z] = [0, 1, 2].map(|axis| matrix.matrix3.col(axis).normalize_or_zero());
    Affine3::from_cols(x, y, z, matrix.translation)
}

/// Makes a node's axes unit length, and scales its position by what its ancestors lost. Returns all that is lost.
pub fn remove_scale(local: &mut Affine3, inherited: Vec3) -> Vec3 {
    let lost = inherited * axis_lengths(&local.matrix3);
    *local = with_unit_axes(local);
    local.translation *= inherited;
    lost
}

/// The rotation that keeps the direction of X, and the plane of X and Y.
pub fn orthonormal(axes: &Mat3) -> Mat3 {
    let x = axes.x_axis.normalize_or(Vec3::X);
    let z = x.cross(axes.y_axis).normalize_or(x.any_orthonormal_vector());
    Mat3::from_cols(x, z.cross(x), z)
}

/// The eigenvalues of a symmetric matrix, and a rotation whose columns are its eigenvectors, by Jacobi's method.
pub fn eigen(mut matrix: DMat3) -> (DVec3, DMat3) {
    /// Each sweep squares the error, so this is ample.
    const SWEEPS: usize = 12;
    const NEGLIGIBLE: f64 = 1e-12;
    let mut vectors = DMat3::IDENTITY;
    for (p, q) in [(0, 1), (0, 2), (1, 2)].repeat(SWEEPS) {
        let (first, second, across) = (matrix.col(p)[p], matrix.col(q)[q], matrix.col(p)[q]);
        if across.abs() > NEGLIGIBLE * (first.abs() + second.abs()) {
            let ratio = (second - first) / (2.0 * across);
            let tangent = ratio.signum() / (ratio.abs() + (ratio * ratio + 1.0).sqrt());
            let cosine = (tangent * tangent + 1.0).sqrt().recip();
            let mut turn = DMat3::IDENTITY;
            *turn.col_mut(p) = (DVec3::AXES[p] - tangent * DVec3::AXES[q]) * cosine;
            *turn.col_mut(q) = (DVec3::AXES[q] + tangent * DVec3::AXES[p]) * cosine;
            matrix = turn.transpose() * matrix * turn;
            vectors *= turn;
        }
    }
    (DVec3::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z), vectors)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eigenvectors_rebuild_their_matrix() {
        let matrix = DMat3::from_cols_array(&[4.0, 1.0, -2.0, 1.0, 4.0, 0.5, -2.0, 0.5, 3.0]);
        let (values, vectors) = eigen(matrix);
        assert!((vectors * DMat3::from_diagonal(values) * vectors.transpose()).abs_diff_eq(matrix, 1e-9));
        assert!((vectors.determinant() - 1.0).abs() < 1e-9);
    }
}
