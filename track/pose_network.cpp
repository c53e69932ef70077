// The inputs and the constants here must match scripts/train_pose_network.py, which makes the weights.

#include "track/pose_network.h"

#include <Eigen/Core>
#include <algorithm>

namespace followspot {
namespace {

namespace weights {
#include "track/pose_weights.inc"
}

constexpr int memory_count = JointMotion::memory_count;
constexpr std::array<double, memory_count> memories_s{0.048, 0.024, 0.096, 0.012, 0.192, 0.006, 0.384};
constexpr double roughness_memory_s = 0.3, interval_memory_s = 0.1, settling_s = 0.2;
/// The network has not met frames that are closer together.
constexpr double shortest_interval_s = 1.0 / 160;
constexpr float least_level = 1e-3F;

/// The next joint away from the trunk, or for one at the end of a limb another that moves with it.
constexpr std::array<std::size_t, coco_keypoints> children{6, 2, 1, 4, 3, 7, 8, 9, 10, 5, 6, 13, 14, 15, 16, 11, 12};
constexpr std::size_t first_body_joint = 5;
constexpr std::array<int, coco_keypoints> kinds{0, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7};
constexpr int loose_kind = 8, kind_count = 9;

/// How many components of a neighbour's motion a joint sees.
constexpr int shared = 4;
/// A joint's own motion; its parent's, its child's, its twin's and the body's; and two bones.
constexpr int vector_count = memory_count + 4 * shared + 2;
constexpr int input_count = 3 * vector_count + 7 + kind_count;
constexpr int first_width = weights::first_bias.size(), second_width = weights::second_bias.size();
constexpr int point_count = std::tuple_size_v<decltype(Path::points)>;
/// A path is a sum of this many learned curves.
constexpr int shape_count = weights::shapes.size() / point_count;

template <int Rows, int Columns = 1>
using Matrix = Eigen::Matrix<float, Rows, Columns>;

/// NumPy writes by rows and Eigen reads by columns, so this is the transpose of the script's array.
template <int Rows, int Columns = 1>
auto matrix_of(const std::array<float, std::size_t{Rows} * Columns>& values) {
    return Eigen::Map<const Matrix<Rows, Columns>>(values.data());
}

Eigen::RowVector2f row_of(Vec2 vector) {
    return {static_cast<float>(vector.x), static_cast<float>(vector.y)};
}

/// A joint's past in trunks.
struct Summary {
    Matrix<memory_count, 2> motion;  ///< Uncorrelated components: about velocity, acceleration, and so on.
    Matrix<3> levels;                ///< Logarithms of its roughness, its speed and its slow drift.
};

Summary summarise(const JointMotion& joint, double trunk_px) {
    Matrix<memory_count, 2> velocities;
    for (int i = 0; i < memory_count; ++i) velocities.row(i) = row_of(joint.velocities[i] * (1 / trunk_px));
    const Matrix<memory_count, 2> motion =
        matrix_of<memory_count, memory_count>(weights::whitening).transpose().lazyProduct(velocities);
    const Eigen::Array3f levels{static_cast<float>(joint.roughness_px / trunk_px), motion.row(0).squaredNorm(),
                                motion.row(4).squaredNorm()};
    return {motion, (levels + least_level).log()};
}

/// Each point's offset from the joint's place, in trunks. The network sees only lengths and angles, and answers with
/// a gain for each vector.
Matrix<point_count, 2> moves_of(const Matrix<vector_count, 2>& vectors, float roughness, const Matrix<3>& body_levels,
                                const Matrix<3>& timing, int kind) {
    const Eigen::Array<float, vector_count, 1> squares = vectors.rowwise().squaredNorm().array() + least_level;
    const Matrix<vector_count, 2> units = vectors.array().colwise() / squares.sqrt();
    Matrix<input_count> inputs;
    inputs << squares.log().matrix(), units.lazyProduct(units.row(0).transpose()),
        units.lazyProduct(units.row(1).transpose()), roughness, body_levels, timing, Matrix<kind_count>::Unit(kind);

    constexpr int gain_count = vector_count * shape_count;
    const Matrix<first_width> first =
        (matrix_of<first_width, input_count>(weights::first) * inputs + matrix_of<first_width>(weights::first_bias))
            .cwiseMax(0);
    const Matrix<second_width> second =
        (matrix_of<second_width, first_width>(weights::second) * first + matrix_of<second_width>(weights::second_bias))
            .cwiseMax(0);
    const Matrix<gain_count> gains =
        matrix_of<gain_count, second_width>(weights::gains) * second + matrix_of<gain_count>(weights::gains_bias);
    const Matrix<shape_count, 2> amounts =
        Eigen::Map<const Matrix<vector_count, shape_count>>(gains.data()).transpose().lazyProduct(vectors);
    return matrix_of<shape_count, point_count>(weights::shapes).transpose().lazyProduct(amounts);
}

}  // namespace

void PoseTiming::advance(double seconds) {
    interval_s = age_s == 0 ? seconds : interval_s - (seconds - interval_s) * std::expm1(-seconds / interval_memory_s);
    elapsed_s = seconds;
    age_s += seconds;
}

void remember_steps(std::span<JointMotion> joints, std::span<const Vec2> steps, const PoseTiming& timing) {
    const double seconds = timing.elapsed_s;
    std::array<double, memory_count> gains{};
    std::ranges::transform(memories_s, gains.begin(),
                           [&](double memory_s) { return -std::expm1(-seconds / memory_s); });
    const double roughness_gain =
        std::expm1(-seconds / roughness_memory_s) / std::expm1(-timing.age_s / roughness_memory_s);
    for (std::size_t i = 0; i < joints.size(); ++i) {
        JointMotion& joint = joints[i];
        joint.roughness_px += ((steps[i] - joint.velocity() * seconds).length() - joint.roughness_px) * roughness_gain;
        for (std::size_t k = 0; k < gains.size(); ++k)
            joint.velocities[k] = joint.velocities[k] * (1 - gains[k]) + steps[i] * (gains[k] / seconds);
    }
}

void predict_paths(std::span<const JointMotion> joints, const PoseTiming& timing, double trunk_px,
                   std::span<Joint> pose) {
    const bool is_coco = joints.size() == coco_keypoints;
    std::array<Summary, max_keypoints> summaries;
    for (std::size_t i = 0; i < joints.size(); ++i) summaries[i] = summarise(joints[i], trunk_px);
    Summary body{Matrix<memory_count, 2>::Zero(), Matrix<3>::Zero()};
    for (std::size_t i = first_body_joint; is_coco && i < coco_keypoints; ++i) {
        body.motion += summaries[i].motion / (coco_keypoints - first_body_joint);
        body.levels += summaries[i].levels / (coco_keypoints - first_body_joint);
    }
    const Matrix<3> when = Eigen::Vector3d(std::log(std::max(timing.elapsed_s, shortest_interval_s)),
                                           std::log(std::max(timing.interval_s, shortest_interval_s)),
                                           std::exp(-timing.age_s / settling_s))
                               .cast<float>();

    for (std::size_t i = 0; i < joints.size(); ++i) {
        const std::size_t parent = is_coco ? coco_parents[i] : i, child = is_coco ? children[i] : i;
        const Summary &own = summaries[i], &whole = is_coco ? body : own;
        // A bone counts by how fast it swings, so that a pose at rest stays exactly where it is.
        const auto bone_to = [&](std::size_t other) -> Eigen::RowVector2f {
            return row_of((joints[other].place - joints[i].place) * (1 / trunk_px)) *
                   (summaries[other].motion.row(0) - own.motion.row(0)).norm();
        };
        Matrix<vector_count, 2> vectors;
        vectors << own.motion, summaries[parent].motion.topRows<shared>(), summaries[child].motion.topRows<shared>(),
            summaries[is_coco ? coco_twin(i) : i].motion.topRows<shared>(), whole.motion.topRows<shared>(),
            bone_to(parent), bone_to(child);
        const Matrix<point_count, 2> moves =
            moves_of(vectors, own.levels[0], whole.levels, when, is_coco ? kinds[i] : loose_kind);
        for (int k = 0; k < point_count; ++k)
            pose[i].path.points[k] = joints[i].place + Vec2{moves(k, 0), moves(k, 1)} * trunk_px;
    }
}

}  // namespace followspot
