#include "tests/media/flaky_camera.h"

#include <gst/base/gstpushsrc.h>

#include <atomic>
#include <cstring>
#include <deque>
#include <mutex>
#include <random>
#include <thread>

#include "core/mailbox.h"

namespace followspot::test {
namespace {

std::atomic<FlakyCamera::State> current = FlakyCamera::State::well;
std::atomic<std::uint32_t> number = 0;

struct Sensor {
    std::function<int()> brightness;
    std::deque<int> under_way;
    std::minstd_rand random;

    int next_level() {
        under_way.push_back(brightness ? brightness() : 90);
        if (under_way.size() > 4) under_way.pop_front();
        return under_way.front();
    }

    Duration next_lateness() { return FlakyCamera::most_lateness * (random() % 1000) / 1000; }
};
Guarded<Sensor> sensor;

GstFlowReturn create_frame(GstPushSrc* source, GstBuffer** buffer) {
    using enum FlakyCamera::State;
    TimePoint exposure;
    do {
        exposure = TimePoint((Clock::now().time_since_epoch() / FlakyCamera::period + 1) * FlakyCamera::period);
        std::this_thread::sleep_until(exposure + FlakyCamera::most_lateness);
    } while (current == blocked);
    if (current == unplugged) return GST_FLOW_ERROR;
    const std::uint32_t shown = current == frozen ? number.load() : ++number;
    *buffer = gst_buffer_new_allocate(nullptr, std::size_t{64} * 48, nullptr);
    gst_buffer_memset(*buffer, 0, sensor.with([](Sensor& own) { return own.next_level(); }),
                      gst_buffer_get_size(*buffer));
    const TimePoint stamp = exposure + sensor.with([](Sensor& own) { return own.next_lateness(); });
    GST_BUFFER_PTS(*buffer) = stamp.time_since_epoch().count() - gst_element_get_base_time(GST_ELEMENT(source));
    gst_buffer_fill(*buffer, 0, &shown, sizeof shown);
    return GST_FLOW_OK;
}

void set_up_class(gpointer type, gpointer /*data*/) {
    static GstStaticPadTemplate pad =
        GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS("video/x-raw"));
    gst_element_class_add_static_pad_template(static_cast<GstElementClass*>(type), &pad);
    gst_element_class_set_static_metadata(static_cast<GstElementClass*>(type), "Flaky camera", "Source/Video",
                                          "For tests", "Followspot");
    static_cast<GstBaseSrcClass*>(type)->start = [](GstBaseSrc*) -> gboolean {
        return current != FlakyCamera::State::unplugged;
    };
    static_cast<GstPushSrcClass*>(type)->create = create_frame;
}

void set_up_instance(GTypeInstance* instance, gpointer /*type*/) {
    auto* source = reinterpret_cast<GstBaseSrc*>(instance);
    gst_base_src_set_live(source, TRUE);
    gst_base_src_set_format(source, GST_FORMAT_TIME);
}

}  // namespace

FlakyCamera::FlakyCamera() {
    static std::once_flag registered;
    std::call_once(registered, [] {
        gst_init(nullptr, nullptr);
        gst_element_register(nullptr, "flakycamera", GST_RANK_NONE,
                             g_type_register_static_simple(GST_TYPE_PUSH_SRC, "FlakyCamera", sizeof(GstPushSrcClass),
                                                           set_up_class, sizeof(GstPushSrc), set_up_instance, {}));
    });
}

FlakyCamera::~FlakyCamera() {
    set(State::well);
    set_brightness({});
}

void FlakyCamera::set_brightness(std::function<int()> brightness) {
    sensor.with([&](Sensor& own) { own.brightness.swap(brightness); });
}

void FlakyCamera::set(State state) {
    current = state;
}

std::uint32_t FlakyCamera::newest_number() {
    return number;
}

std::uint32_t FlakyCamera::number_of(const Frame& frame) {
    std::uint32_t shown = 0;
    std::memcpy(&shown, frame.pixels.get(), sizeof shown);
    return shown;
}

}  // namespace followspot::test
