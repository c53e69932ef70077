#include "detect/props/correlation_filter.h"

#include <algorithm>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "detect/props/shape_features.h"

namespace followspot {
namespace {

using Complex = cv::Complexf;
using Spectra = CorrelationFilter::Spectra;

constexpr int cells = CorrelationFilter::cells, columns = cells / 2 + 1, frequencies = cells * columns;
constexpr double tau = 2 * std::numbers::pi;

Complex* row_of(cv::Mat2f& spectra, int row) {
    return spectra.ptr<Complex>(row);
}

const Complex* row_of(const cv::Mat2f& spectra, int row) {
    return spectra.ptr<Complex>(row);
}

float power(Complex value) {
    return value.re * value.re + value.im * value.im;
}

Complex phase(double turns) {
    return {static_cast<float>(std::cos(tau * turns)), static_cast<float>(std::sin(tau * turns))};
}

/// The frequency at an index of a transform, from minus half its length.
int signed_frequency(int index, int length) {
    return index > length / 2 ? index - length : index;
}

void forward(const cv::Mat& plane, Complex* spectrum) {
    cv::Mat2f whole;
    cv::dft(plane, whole, cv::DFT_COMPLEX_OUTPUT);
    for (int y = 0; y < cells; ++y) std::copy_n(row_of(whole, y), columns, spectrum + y * columns);
}

cv::Mat1f backward(const Complex* spectrum) {
    // For a real result OpenCV reads only the left half.
    cv::Mat2f whole(cells, cells);
    for (int y = 0; y < cells; ++y) std::copy_n(spectrum + y * columns, columns, row_of(whole, y));
    cv::Mat1f plane;
    cv::idft(whole, plane, cv::DFT_REAL_OUTPUT | cv::DFT_SCALE);
    return plane;
}

/// The transform of the response: the sum over the channels of the window times the conjugate of the filter.
std::vector<Complex> correlate(const Spectra& window, const Spectra& filter) {
    std::vector<Complex> sum(frequencies);
    for (int c = 0; c < window.rows; ++c) {
        const Complex *x = row_of(window, c), *f = row_of(filter, c);
        for (int i = 0; i < frequencies; ++i) sum[i] += x[i] * f[i].conj();
    }
    return sum;
}

constexpr int sizes = 9;

/// How hard a model is pulled back to its first sample, as a share of the rate of learning. It limits drift.
constexpr double anchor = 0.2;

}  // namespace

Spectra CorrelationFilter::transform(const cv::Mat3b& window) {
    static const cv::Mat1f taper = [] {
        cv::Mat1f hann;
        cv::createHanningWindow(hann, {cells, cells}, CV_32F);
        return hann;
    }();
    std::vector<cv::Mat> planes;
    cv::split(cell_features(window), planes);
    Spectra spectra(feature_channels, frequencies);
    for (int c = 0; c < feature_channels; ++c) {
        planes[c] -= cv::mean(planes[c]);
        cv::multiply(planes[c], taper, planes[c]);
        forward(planes[c], row_of(spectra, c));
    }
    return spectra;
}

CorrelationFilter::CorrelationFilter(Vec2 box_cells) : support_(cells, cells), wanted_(1, frequencies) {
    constexpr double peak_width = 0.075, rim_cells = 0.75;
    const double sigma = std::sqrt(box_cells.x * box_cells.y) * peak_width;
    const auto inside = [&](int cell, double side) {
        return std::clamp(side / 2 + rim_cells - std::abs(cell + 0.5 - cells / 2.0), 0.0, 1.0);
    };
    cv::Mat1f peak(cells, cells);
    for (int y = 0; y < cells; ++y) {
        for (int x = 0; x < cells; ++x) {
            support_(y, x) = inside(x, box_cells.x) * inside(y, box_cells.y);
            const double distance = std::hypot(signed_frequency(x, cells), signed_frequency(y, cells));
            peak(y, x) = std::exp(-distance * distance / (2 * sigma * sigma));
        }
    }
    forward(peak, row_of(wanted_, 0));
}

void CorrelationFilter::learn(const Spectra& window, Vec2 offset_cells, double rate) {
    // Moving the prop to the middle is a turn of each phase, which spares a second look at the frame.
    std::array<Complex, columns> along;
    for (int x = 0; x < columns; ++x) along[x] = phase(x * offset_cells.x / cells) * static_cast<float>(rate);
    std::vector<Complex> shift;
    for (int y = 0; y < cells; ++y) {
        const Complex down = phase(signed_frequency(y, cells) * offset_cells.y / cells);
        for (const Complex turn : along) shift.push_back(turn * down);
    }
    if (model_.empty()) model_ = Spectra::zeros(window.size());
    const auto kept = static_cast<float>(1 - rate);
    for (int c = 0; c < window.rows; ++c) {
        Complex* model = row_of(model_, c);
        const Complex* x = row_of(window, c);
        for (int i = 0; i < frequencies; ++i) model[i] = model[i] * kept + x[i] * shift[i];
    }
    if (first_.empty()) first_ = model_.clone();
    cv::addWeighted(model_, 1 - rate * anchor, first_, rate * anchor, 0, model_);
    solve();
}

/// Two rounds of the alternating direction method of multipliers (ADMM), which fits the wanted response in the
/// Fourier domain and confines the filter in the picture's.
void CorrelationFilter::solve() {
    std::vector<float> energy(frequencies);
    for (int c = 0; c < model_.rows; ++c) {
        const Complex* x = row_of(model_, c);
        for (int i = 0; i < frequencies; ++i) energy[i] += power(x[i]);
    }
    // Relative to the window's energy, so that contrast does not matter. More trades sharpness for tolerance.
    constexpr float regularisation = 8, growth = 5;
    const float penalty = regularisation * cv::mean(energy)[0] + 1e-6;
    // Moves the filter as little as it can towards giving the wanted response.
    const auto fit = [&](float stiffness) {
        std::vector<Complex> error = correlate(model_, filter_);
        for (int i = 0; i < frequencies; ++i)
            error[i] = (row_of(wanted_, 0)[i] - error[i]).conj() * (1 / (energy[i] + stiffness));
        for (int c = 0; c < model_.rows; ++c) {
            Complex* f = row_of(filter_, c);
            const Complex* x = row_of(model_, c);
            for (int i = 0; i < frequencies; ++i) f[i] += x[i] * error[i];
        }
    };
    filter_ = Spectra::zeros(model_.size());
    fit(penalty);
    // The confined filter less the multiplier, which is what confining it cut off.
    const cv::Mat1f confine = support_ - (1 - support_) / growth;
    for (int c = 0; c < filter_.rows; ++c) forward(backward(row_of(filter_, c)).mul(confine), row_of(filter_, c));
    fit(penalty * growth);
    filter_ /= std::max(backward(correlate(model_, filter_).data())(0, 0), 1e-6F);
}

cv::Mat1f CorrelationFilter::respond(const Spectra& window) const {
    std::vector<Complex> response = correlate(window, filter_);
    // Alternating signs move the origin to the middle.
    for (int i = 0; i < frequencies; ++i) {
        if ((i / columns + i % columns) % 2) response[i] = -response[i];
    }
    return backward(response.data());
}

cv::Mat2f ScaleFilter::sample(const Patch& patch, const Region& box) const {
    constexpr int side = 7, side_px = side * cell_px;
    constexpr double context = 1.2;
    cv::Mat1f rows;
    for (int i = 0; i < sizes; ++i) {
        const Region resized_box = resized(box, i - (sizes - 1) / 2.0).scaled(context);
        const cv::Mat features = cell_features(patch.part(resized_box, {side_px, side_px}).pixels);
        rows.push_back(
            cv::Mat1f(features.reshape(1, side * side).colRange(0, gradient_channels).clone().reshape(1, 1)));
    }
    // What all sizes share would take the taper's shape, and hold the answer to the middle.
    cv::Mat1f mean;
    cv::reduce(rows, mean, 0, cv::REDUCE_AVG);
    // So short a transform is quickest written out. Its symmetric half is not needed.
    cv::Mat2f spectra = cv::Mat2f::zeros(sizes / 2 + 1, rows.cols);
    for (int i = 0; i < sizes; ++i) {
        const int step = i - sizes / 2;
        const auto taper = static_cast<float>(0.5 + 0.5 * std::cos(tau * step / (sizes + 1)));
        for (int k = 0; k < spectra.rows; ++k) {
            const Complex turn = phase(-1.0 * k * step / sizes) * taper;
            Complex* out = row_of(spectra, k);
            const float *in = rows[i], *m = mean[0];
            for (int j = 0; j < rows.cols; ++j) out[j] += turn * (in[j] - m[j]);
        }
    }
    return spectra;
}

double ScaleFilter::steps(const cv::Mat2f& sample) const {
    std::vector<Complex> response(sample.rows);
    for (int k = 1; k < sample.rows; ++k) {
        const Complex *x = row_of(sample, k), *model = row_of(numerator_, k);
        for (int j = 0; j < sample.cols; ++j) response[k] += x[j] * model[j].conj();
        // The wanted response is a Gaussian, and so is its transform.
        constexpr double sigma_steps = 0.9;
        const double width = sigma_steps * tau * k / sizes;
        response[k] *= static_cast<float>(std::exp(-width * width / 2) / (denominator_(k) + 0.01));
    }
    constexpr int parts = 20, reach = parts * (sizes / 2 - 1);
    double best = 0, highest = 0;
    for (int part = -reach; part <= reach; ++part) {
        const double step = 1.0 * part / parts;
        double height = 0;
        for (int k = 1; k < sample.rows; ++k) height += (response[k] * phase(k * step / sizes)).re;
        if (height > highest) highest = height, best = step;
    }
    return best;
}

Region ScaleFilter::resized(const Region& box, double steps) const {
    return box.scaled(std::exp(log_step_.x * steps), std::exp(log_step_.y * steps));
}

void ScaleFilter::learn(const cv::Mat2f& sample, double rate) {
    if (numerator_.empty()) {
        first_ = sample;
        numerator_ = cv::Mat2f::zeros(sample.size());
        denominator_ = cv::Mat1f::zeros(sample.rows, 1);
    }
    cv::addWeighted(numerator_, 1 - rate, sample, rate, 0, numerator_);
    cv::addWeighted(numerator_, 1 - rate * anchor, first_, rate * anchor, 0, numerator_);
    for (int k = 0; k < sample.rows; ++k)
        denominator_(k) += rate * (cv::norm(sample.row(k), cv::NORM_L2SQR) - denominator_(k));
}

}  // namespace followspot
