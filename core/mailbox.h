#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

namespace followspot {

/// Hands the newest value from one writer thread to one reader thread. Neither waits, locks or allocates.
/// There are three slots: the writer's, the reader's and one in between.
template <typename T>
class Mailbox {
public:
    Mailbox() = default;
    explicit Mailbox(const T& first) : slots_{first, first, first} {}

    /// The writer's slot, with whatever it held last. It is the writer's alone until `publish`.
    T& draft() { return slots_[back_]; }
    void publish() { back_ = middle_.exchange(back_ | fresh, std::memory_order_acq_rel) & ~fresh; }

    /// The newest published value. It is the reader's alone until the next call.
    const T& read() {
        if (middle_.load(std::memory_order_relaxed) & fresh)
            front_ = middle_.exchange(front_, std::memory_order_acq_rel) & ~fresh;
        return slots_[front_];
    }

private:
    static constexpr unsigned fresh = 4;
    std::array<T, 3> slots_{};
    unsigned back_ = 0;
    std::atomic<unsigned> middle_ = 1;
    unsigned front_ = 2;
};

/// A queue from one writer thread to one reader thread. Neither waits; when it is full it drops and counts.
template <typename T>
class BoundedQueue {
public:
    explicit BoundedQueue(std::size_t capacity) : items_(capacity) {}

    void push(const T& item) {
        const std::size_t written = written_.load(std::memory_order_relaxed);
        if (written - taken_.load(std::memory_order_acquire) == items_.size()) {
            dropped_.fetch_add(1, std::memory_order_relaxed);
            return;
        }
        items_[written % items_.size()] = item;
        written_.store(written + 1, std::memory_order_release);
    }

    std::optional<T> pop() {
        const std::size_t taken = taken_.load(std::memory_order_relaxed);
        if (taken == written_.load(std::memory_order_acquire)) return std::nullopt;
        const T item = items_[taken % items_.size()];
        taken_.store(taken + 1, std::memory_order_release);
        return item;
    }

    std::uint64_t dropped() const { return dropped_.load(std::memory_order_relaxed); }

private:
    std::vector<T> items_;
    std::atomic<std::size_t> written_ = 0;
    std::atomic<std::size_t> taken_ = 0;
    std::atomic<std::uint64_t> dropped_ = 0;
};

/// A value behind a lock, for threads that may wait a moment: never the render thread.
template <typename T>
class Guarded {
public:
    T copy() const {
        const std::lock_guard lock(mutex_);
        return value_;
    }

    /// Returns what `use` returns for the value.
    template <typename Use>
    auto with(Use use) {
        const std::lock_guard lock(mutex_);
        return use(value_);
    }

private:
    mutable std::mutex mutex_;
    T value_{};
};

}  // namespace followspot
