#include "media/jpeg_decoder.h"

#include <turbojpeg.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "core/error.h"
#include "core/worker.h"
#include "media/jpeg.h"
#include "media/jpeg_bands.h"

namespace followspot {
namespace {

/// A smaller band is done before another thread has woken.
constexpr int least_band_pixels = 32 << 10;

int shrunk(int length, int shrink) {
    return (length + shrink - 1) / shrink;
}

/// Rows of a picture that is being decoded.
struct Target {
    std::uint8_t* pixels;
    Size size;
    int channels;

    std::size_t row_bytes() const { return static_cast<std::size_t>(size.width) * channels; }
    std::size_t bytes() const { return row_bytes() * size.height; }
};

/// At the scale that gives the target's size. False if the library has complained, but has decoded it.
bool decode_into(std::string_view jpeg, const Target& target) {
    const std::unique_ptr<void, decltype(&tjDestroy)> codec(tjInitDecompress(), tjDestroy);
    if (tjDecompress2(codec.get(), reinterpret_cast<const unsigned char*>(jpeg.data()), jpeg.size(), target.pixels,
                      target.size.width, 0, target.size.height, target.channels == 1 ? TJPF_GRAY : TJPF_RGB,
                      TJFLAG_ACCURATEDCT) == 0)
        return true;
    if (tjGetErrorCode(codec.get()) != TJERR_WARNING) fail("a damaged JPEG: ", tjGetErrorStr2(codec.get()));
    return false;
}

/// Decodes at the first call. The frame has been checked, and some of it decoded, so the rest will decode too.
std::function<Frame()> whole_on_demand(const std::shared_ptr<const std::string>& jpeg, Size size, int channels) {
    const std::shared_future<Frame> whole = on_demand([=] {
        std::vector<std::uint8_t> pixels = room_for(size.width, size.height, channels);
        decode_into(*jpeg, {pixels.data(), size, channels});
        return make_frame(size, channels, std::move(pixels));
    });
    return [whole] { return whole.get(); };
}

/// Rows of MCUs.
struct Rows {
    int first, end;
};

Rows rows_for(const Box& area, const JpegHeader& header) {
    const auto row_at = [&](double share) { return share * header.size.height / header.mcu.height; };
    const int first = std::clamp(static_cast<int>(row_at(area.y0)), 0, header.mcu_rows() - 1);
    return {first, std::clamp(static_cast<int>(std::ceil(row_at(area.y1))), first + 1, header.mcu_rows())};
}

/// Where these rows lie in the shrunk picture.
Rows in_pixels(Rows rows, const JpegHeader& header, int shrink) {
    return {rows.first * header.mcu.height / shrink,
            shrunk(std::min(rows.end * header.mcu.height, header.size.height), shrink)};
}

/// Of the rows of pixels in a band, only `kept` go to the target.
void decode_band(std::string_view band, Rows all, Rows kept, const Target& target) {
    if (all.first == kept.first && all.end == kept.end) {
        decode_into(band, target);
        return;
    }
    thread_local std::vector<std::uint8_t> scratch;
    scratch.resize(target.row_bytes() * (all.end - all.first));
    decode_into(band, {scratch.data(), {target.size.width, all.end - all.first}, target.channels});
    std::copy_n(scratch.data() + target.row_bytes() * (kept.first - all.first), target.bytes(), target.pixels);
}

}  // namespace

/// Threads that take tasks from a queue.
class JpegDecoder::Crew {
public:
    explicit Crew(int threads) {
        for (int i = 0; i < threads; ++i) {
            threads_.emplace_back([this](const std::stop_token& stop) {
                configure_thread("decode", Worker::Urgency::normal);
                std::unique_lock lock(mutex_);
                while (posted_.wait(lock, stop, [&] { return !tasks_.empty(); })) run_one(lock);
            });
        }
    }

    int size() const { return static_cast<int>(threads_.size()); }

    /// Calls `plan`, which posts the tasks, and then helps with them. Throws the first error once all have ended.
    void run(const std::function<void()>& plan) {
        std::packaged_task<void()> planning(plan);
        results_.clear();
        results_.push_back(planning.get_future());
        planning();
        for (std::unique_lock lock(mutex_); !tasks_.empty();) run_one(lock);
        for (const std::future<void>& result : results_) result.wait();
        for (std::future<void>& result : results_) result.get();
    }

    void post(std::function<void()> task) {
        {
            const std::lock_guard lock(mutex_);
            results_.push_back(tasks_.emplace_back(std::move(task)).get_future());
        }
        posted_.notify_one();
    }

private:
    void run_one(std::unique_lock<std::mutex>& lock) {
        std::packaged_task<void()> task = std::move(tasks_.front());
        tasks_.pop_front();
        lock.unlock();
        task();
        lock.lock();
    }

    std::mutex mutex_;
    std::condition_variable_any posted_;
    std::deque<std::packaged_task<void()>> tasks_;
    std::vector<std::future<void>> results_;
    std::vector<std::jthread> threads_;
};

int shrink_for(const ImageNeed& need, Size picture) {
    Vec2 seen{1.0 * need.area.width() * picture.width, 1.0 * need.area.height() * picture.height};
    if (need.sideways) std::swap(seen.x, seen.y);
    int shrink = need.needs.empty() ? 1 : 8;
    for (const DetailNeed& one : need.needs) {
        if (one.is_every_pixel()) return 1;
        const double across = seen.x / one.input.width, down = seen.y / one.input.height;
        while (shrink > 1 && shrink > (one.stretched ? std::min(across, down) : std::max(across, down))) shrink /= 2;
    }
    return shrink;
}

int JpegDecoder::spare_threads() {
    // With more, waking them takes longer than their work.
    constexpr int most = 7;
    return std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / 2 - 1, 0, most);
}

JpegDecoder::JpegDecoder(int helper_threads) : helper_threads_(helper_threads) {}

JpegDecoder::~JpegDecoder() = default;

Frame JpegDecoder::decode(const std::shared_ptr<const std::string>& jpeg, const ImageNeed& need) {
    const std::optional<JpegHeader> read = read_jpeg_header(*jpeg);
    if (!read || std::max(read->size.width, read->size.height) > max_image_side) return decode_jpeg(*jpeg);
    const JpegHeader& header = *read;
    const int channels = static_cast<int>(header.components.size()), shrink = shrink_for(need, header.size);
    // Splitting a frame doubles the work, which several cameras cannot afford.
    const int helpers =
        std::clamp(static_cast<int>(3 * (helper_threads_ + 1) / 2 / need.cameras) - 1, 0, helper_threads_);
    // On one thread, finding the rows costs more than is saved by leaving out a few.
    const bool crops = helpers > 0 || need.area.height() < 0.6;
    const Rows rows = rows_for(crops ? need.area : ImageNeed().area, header), lines = in_pixels(rows, header, shrink);
    const int count = rows.end - rows.first;
    const bool has_all_rows = count == header.mcu_rows();

    Target target{nullptr, {shrunk(header.size.width, shrink), lines.end - lines.first}, channels};
    const PixelPool::Buffer pixels = pool_.take(target.bytes(), need.needs);
    target.pixels = pixels.get();

    // Small bands end soon after the scan does. But those that blend need a row more at each side, which is wasted.
    const int margin = header.blends_rows() ? 1 : 0;
    const int wanted = helpers == 0 ? 1 : (helpers + 1) * (2 - margin);
    const int band_count =
        std::clamp(count * header.mcu.height * header.size.width / least_band_pixels, 1, std::min(wanted, count));
    if (band_count == 1 && has_all_rows) {
        // The library complains alike of damage and of harmless padding.
        if (!decode_into(*jpeg, target)) JpegBands(header).finish();
    } else {
        if (!crew_ || crew_->size() != helpers) crew_ = std::make_unique<Crew>(helpers);
        const int parts = std::min(band_count, (helpers + 2) * 2 / 3);
        JpegBands bands(header, parts);
        crew_->run([&] {
            for (int part = 1; part < parts; ++part) crew_->post([&, part] { bands.scout(part); });
            for (int band = 0; band < band_count; ++band) {
                const Rows own{rows.first + count * band / band_count, rows.first + count * (band + 1) / band_count};
                const Rows all{bands.start_for(std::max(own.first - margin, 0)),
                               std::min(own.end + margin, header.mcu_rows())};
                bands.scan_to(all.end);
                crew_->post([&, own, all] {
                    const Rows kept = in_pixels(own, header, shrink);
                    decode_band(bands.band(all.first, all.end), in_pixels(all, header, shrink), kept,
                                {target.pixels + target.row_bytes() * (kept.first - lines.first),
                                 {target.size.width, kept.end - kept.first},
                                 channels});
                });
            }
            bands.finish();
        });
    }

    Frame picture{target.size, channels, static_cast<int>(target.row_bytes()), pixels};
    if (shrink == 1 && has_all_rows) return picture;
    const Affine to_frame{{0, 1.0 * lines.first * shrink}, {1.0 * shrink, 0}, {0, 1.0 * shrink}};
    return {.size = header.size,
            .channels = channels,
            .reduced =
                std::make_shared<const Reduction>(Reduction{picture.size, on_demand([picture] { return picture; }),
                                                            to_frame, whole_on_demand(jpeg, header.size, channels)})};
}

}  // namespace followspot
