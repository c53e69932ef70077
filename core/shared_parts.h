#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace followspot {

/// Lets several users have one copy of something large, which lasts as long as any of them holds it. Any thread.
class SharedParts {
public:
    /// What is held under this key, or else what `make` returns. Others who ask for the key meanwhile wait for that.
    /// A key always stands for one type.
    template <typename Part, typename Make>
    std::shared_ptr<const Part> get(const std::string& key, const Make& make) {
        const std::shared_ptr<Entry> entry = entry_for(key);
        const std::lock_guard lock(entry->mutex);
        std::shared_ptr<const Part> part = std::static_pointer_cast<const Part>(entry->part.lock());
        if (!part) entry->part = part = make();
        return part;
    }

private:
    struct Entry {
        std::mutex mutex;
        std::weak_ptr<const void> part;
    };

    std::shared_ptr<Entry> entry_for(const std::string& key) {
        const std::lock_guard lock(mutex_);
        std::erase_if(entries_, [](const auto& item) {
            const std::unique_lock idle(item.second->mutex, std::try_to_lock);
            return item.second.use_count() == 1 && idle && item.second->part.expired();
        });
        std::shared_ptr<Entry>& entry = entries_[key];
        if (!entry) entry = std::make_shared<Entry>();
        return entry;
    }

    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<Entry>> entries_;
};

}  // namespace followspot
