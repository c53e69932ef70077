#pragma once

#include <QColor>

/// Dark, so that the console does not light up the room.
namespace followspot::theme {

inline constexpr QColor well{0x0d, 0x0e, 0x11};
inline constexpr QColor background{0x15, 0x17, 0x1b};
inline constexpr QColor panel{0x1f, 0x22, 0x28};
inline constexpr QColor line{0x37, 0x3c, 0x46};
inline constexpr QColor text{0xe2, 0xe5, 0xea};
inline constexpr QColor faint{0x93, 0x9b, 0xa8};
inline constexpr QColor accent{0xff, 0xc8, 0x57};
inline constexpr QColor good{0x5f, 0xd0, 0x94};
inline constexpr QColor bad{0xff, 0x6f, 0x61};
inline constexpr QColor cool{0x6c, 0xb6, 0xff};
inline constexpr QColor violet{0xb7, 0x94, 0xf6};

void apply();

}  // namespace followspot::theme
