#include "gpu/texture_pool.h"

#include <glad/gl.h>

#include <algorithm>
#include <tuple>
#include <vector>

namespace followspot {

struct TexturePool::Spares {
    struct Spare {
        std::tuple<Size, unsigned, int> kind;
        GlObject texture;
    };

    /// Those that were not stocked are let go first, since a slider can ask for a new size at every touch.
    void add(Spare spare) {
        constexpr std::size_t most = 16;
        all.push_back(std::move(spare));
        const auto odd =
            std::ranges::find_if(all, [&](const Spare& one) { return std::ranges::count(stocked, one.kind) == 0; });
        if (all.size() > most) all.erase(odd != all.end() ? odd : all.end() - 1);
    }

    std::vector<Spare> all;
    std::vector<decltype(Spare::kind)> stocked;
};

TexturePool::TexturePool() : spares_(std::make_shared<Spares>()) {}

GlObject TexturePool::take(Size size, unsigned format, int levels) const {
    const auto lent = std::make_shared<Spares::Spare>(Spares::Spare{{size, format, levels}});
    if (const auto found = std::ranges::find(spares_->all, lent->kind, &Spares::Spare::kind);
        found != spares_->all.end()) {
        lent->texture = std::move(found->texture);
        spares_->all.erase(found);
    } else {
        lent->texture = make_texture(size, format, levels);
    }
    return {lent->texture.name(), [spares = spares_, lent](unsigned) { spares->add(std::move(*lent)); }};
}

void TexturePool::stock(int count, Size size, unsigned format, int levels) const {
    spares_->stocked.emplace_back(size, format, levels);
    const GlObject framebuffer = make_framebuffer();
    std::vector<GlObject> textures(count);
    for (GlObject& texture : textures) {
        texture = take(size, format, levels);
        // Drawing into it is a use that no driver puts off.
        glNamedFramebufferTexture(framebuffer.name(), GL_COLOR_ATTACHMENT0, texture.name(), 0);
        glClearNamedFramebufferfv(framebuffer.name(), GL_COLOR, 0, std::array<float, 4>().data());
    }
    finish_gl(Clock::now());
}

}  // namespace followspot
