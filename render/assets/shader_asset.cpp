#include <algorithm>

#include "render/assets/asset.h"

namespace followspot {
namespace {

class ShaderAsset final : public Asset {
public:
    ShaderAsset(const std::string& file, LoaderTools& tools)
        : Asset(tools, {file, vertex_file_of(file)}), file_(file) {}

    const Media& media_for(const Layer& layer) override {
        if (media_.shader && layer.parameters != values_)
            media_.shader = media_.shader->with(layer.parameters, tools_.notify);
        values_ = layer.parameters;
        const auto given = values_.find(input_name_);
        media_.filters_layers_below = is_filter_ && (given == values_.end() || value_text(given->second).empty());
        return media_;
    }

private:
    /// Whatever goes wrong, the last good shader stays.
    bool load_part() override {
        const ShaderFile file = read_shader(file_);
        watch(file.files_to_watch());
        const std::uint64_t key = stamp_of(std::array<std::filesystem::path, 2>{file_, vertex_file_of(file_)});
        if (tools_.guard.is_set_aside(key))
            fail(file_, ": set aside, since it hung the output; it is tried again when the file is saved");
        tools_.guard.try_out(
            key, [&] { media_.shader = Shader(file, tools_.output, values_, tools_.notify, tools_.textures); });
        media_.shader_key = key;

        is_filter_ = file.is_filter();
        const auto image = std::ranges::find(file.inputs, ShaderInput::Type::image, &ShaderInput::type);
        input_name_ = image != file.inputs.end() ? image->parameter.name : "";
        tools_.shader_inputs.with([&](auto& inputs) { inputs[file_] = file.parameters(); });
        return true;
    }

    std::string file_;
    ShaderValues values_;
    bool is_filter_ = false;
    std::string input_name_;  ///< Of the image that it filters.
};

}  // namespace

std::shared_ptr<Asset> make_shader(const std::string& file, LoaderTools& tools) {
    return std::make_shared<ShaderAsset>(file, tools);
}

}  // namespace followspot
