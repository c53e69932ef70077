#include "app/console/body_diagram.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

#include "app/console/theme.h"
#include "show/look.h"

namespace followspot {
namespace {

struct DrawnJoint {
    const char* name;
    QPointF place;  ///< In heights of the diagram, from the middle of its top.
};

constexpr std::array<DrawnJoint, 17> joints{{{"nose", {0, 0.15}},
                                             {"left_eye", {0.04, 0.08}},
                                             {"right_eye", {-0.04, 0.08}},
                                             {"left_ear", {0.1, 0.12}},
                                             {"right_ear", {-0.1, 0.12}},
                                             {"left_shoulder", {0.13, 0.28}},
                                             {"right_shoulder", {-0.13, 0.28}},
                                             {"left_elbow", {0.27, 0.39}},
                                             {"right_elbow", {-0.27, 0.39}},
                                             {"left_wrist", {0.41, 0.48}},
                                             {"right_wrist", {-0.41, 0.48}},
                                             {"left_hip", {0.09, 0.56}},
                                             {"right_hip", {-0.09, 0.56}},
                                             {"left_knee", {0.13, 0.75}},
                                             {"right_knee", {-0.13, 0.75}},
                                             {"left_ankle", {0.15, 0.94}},
                                             {"right_ankle", {-0.15, 0.94}}}};

constexpr std::array<Limb, 12> bones{
    {{5, 6}, {5, 7}, {7, 9}, {6, 8}, {8, 10}, {5, 11}, {6, 12}, {11, 12}, {11, 13}, {13, 15}, {12, 14}, {14, 16}}};

bool is_same(Limb one, Limb other) {
    return std::ranges::is_permutation(one, other);
}

}  // namespace

BodyDiagram::BodyDiagram(std::function<void(const std::string&)> changed) : changed_(std::move(changed)) {
    setObjectName("Body");
    setAccessibleName("Body diagram");
    setFixedHeight(10 * fontMetrics().height());
    setMinimumWidth(height());
    setCursor(Qt::PointingHandCursor);
}

void BodyDiagram::show_choice(const std::string& keypoints, bool of_limbs) {
    keypoints_ = keypoints;
    of_limbs_ = of_limbs;
    update();
}

QPointF BodyDiagram::point_of(int keypoint) const {
    return QPointF(width() / 2.0, 0) + joints.at(keypoint).place * height();
}

void BodyDiagram::paintEvent(QPaintEvent* /*event*/) {
    const std::vector<Limb> chosen = limbs_of(keypoints_);
    const auto colour_of = [&](Limb part, QColor otherwise) {
        return std::ranges::any_of(chosen, [&](Limb one) { return is_same(one, part); }) ? theme::accent : otherwise;
    };
    QPainter painter(this);
    painter.fillRect(rect(), theme::well);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme::faint);
    painter.drawText(rect().adjusted(4, 2, -4, -2), Qt::AlignLeft | Qt::AlignBottom, "Right");
    painter.drawText(rect().adjusted(4, 2, -4, -2), Qt::AlignRight | Qt::AlignBottom, "Left");
    painter.setPen(QPen(theme::line, 2));
    painter.drawEllipse(QPointF(width() / 2.0, 0.12 * height()), 0.1 * height(), 0.1 * height());
    for (const Limb bone : bones) {
        painter.setPen(QPen(colour_of(bone, of_limbs_ ? theme::faint : theme::line), of_limbs_ ? 5 : 3, Qt::SolidLine,
                            Qt::RoundCap));
        painter.drawLine(point_of(bone[0]), point_of(bone[1]));
    }
    painter.setPen(theme::well);
    for (int joint = 0; joint < std::ssize(joints); ++joint) {
        painter.setBrush(colour_of({joint, joint}, of_limbs_ ? theme::line : theme::faint));
        painter.drawEllipse(point_of(joint), 0.03 * height(), 0.03 * height());
    }
}

void BodyDiagram::mousePressEvent(QMouseEvent* event) {
    std::vector<Limb> parts(bones.begin(), bones.end());
    if (!of_limbs_) parts.clear();
    for (int joint = 0; !of_limbs_ && joint < std::ssize(joints); ++joint) parts.push_back({joint, joint});
    const auto distance = [&](Limb part) {
        return QLineF((point_of(part[0]) + point_of(part[1])) / 2, event->position()).length();
    };
    const Limb nearest = std::ranges::min(parts, {}, distance);
    if (distance(nearest) > 0.15 * height()) return;
    std::vector<std::string> items = items_of(keypoints_);
    if (std::erase_if(items, [&](const std::string& item) { return is_same(limbs_of(item).front(), nearest); }) == 0)
        items.push_back(joints.at(nearest[0]).name + (of_limbs_ ? "-" + std::string(joints.at(nearest[1]).name) : ""));
    std::string list;
    for (const std::string& item : items) list += (list.empty() ? "" : ", ") + item;
    changed_(list);
}

}  // namespace followspot
