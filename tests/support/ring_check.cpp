#include "tests/support/ring_check.h"

#include <glad/gl.h>
#include <gtest/gtest.h>

#include <cstring>
#include <thread>

#include "gpu/gl_context.h"
#include "gpu/interop_ring.h"
#include "render/glsl.h"

namespace followspot::test {
namespace {

constexpr std::uint32_t publications = 400;

// Reads the start, the middle and the end of the slot.
constexpr std::string_view reader = R"(
layout(std430, binding = 1) buffer Seen { uint seen[4]; };
void main() {
    int last = MAX_DETECTIONS - 1;
    seen = uint[4](uint(slot.items[0].cell), uint(slot.items[last].cell), uint(slot_keypoint(last, MAX_KEYPOINTS - 1).z),
                   uint(round(255.0 * slot_mask_cell(last, ivec2(MASK_SIDE - 1)))));
})";

void publish_all(InteropRing& ring, Mailbox<SlotLease>& mailbox, const ToDevice& to_device, bool by_interop) {
    const auto block = std::make_unique<DetectionBlock>();
    block->count = max_detections;
    block->has_masks = 1;
    for (std::uint32_t number = 1; number <= publications; ++number) {
        for (Detection& detection : block->items) detection.cell = static_cast<int>(number);
        block->keypoints[max_detections - 1][max_keypoints - 1].confidence = static_cast<float>(number);
        std::memset(block->masks, static_cast<int>(number % 256), sizeof block->masks);
        const DetectionBlock* device = to_device(*block);
        EXPECT_EQ(device != nullptr && ring.connect_cuda(0), by_interop);
        mailbox.draft() = ring.fill(*block, device);
        mailbox.publish();
    }
    ring.disconnect_cuda();
}

}  // namespace

void expect_whole_slots_in_order(const ToDevice& to_device, bool by_interop) {
    const std::unique_ptr<GlSystem> gl = make_headless_gl();
    const std::unique_ptr<GlContext> reading = gl->make_hidden_context(), writing = gl->make_hidden_context();
    const CurrentContext current(*reading);
    InteropRing ring;
    Mailbox<SlotLease> mailbox;
    const RenderTarget target({1, 1});
    const GlObject program = make_program({"void main() { gl_Position = vec4(0, 0, 0, 1); }"}, {slot_glsl(), reader});
    const GlObject vertices = make_vertex_array(), result = make_buffer(16);
    glBindFramebuffer(GL_FRAMEBUFFER, target.framebuffer.name());
    glViewport(0, 0, 1, 1);
    glBindVertexArray(vertices.name());
    glUseProgram(program.name());
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, result.name());

    const std::jthread publisher([&] {
        const CurrentContext hidden(*writing);
        publish_all(ring, mailbox, to_device, by_interop);
    });
    for (std::uint32_t last = 0; last < publications;) {
        const SlotLease& lease = mailbox.read();
        if (!lease) continue;
        const DetectionSlot& slot = *lease;
        ASSERT_GE(slot.sequence, last);
        last = slot.sequence;
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, slot.buffer);
        glDrawArrays(GL_POINTS, 0, 1);
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
        finish_gl(Clock::now());
        std::array<std::uint32_t, 4> seen{};
        glGetNamedBufferSubData(result.name(), 0, sizeof seen, seen.data());
        ASSERT_EQ(seen, (std::array{last, last, last, last % 256}));
    }
}

}  // namespace followspot::test
