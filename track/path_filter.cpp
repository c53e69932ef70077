#include "track/path_filter.h"

namespace followspot {

void PathFilter::correct(Vec2 measured, double seconds) {
    noise_.add(measured, seconds);
    if (!filter_) {
        filter_.emplace(measured, noise_.sigma_px());
        return;
    }
    filter_->advance(seconds);
    filter_->correct(measured, noise_.sigma_px());
}

}  // namespace followspot
