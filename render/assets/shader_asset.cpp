#include <algorithm>

#include "render/assets/asset.h"

namespace followspot {
namespace {

class ShaderAsset final : public Asset {
public:
    ShaderAsset(const std::string& file, LoaderContext& context)
        : Asset(context, {file, vertex_file_of(file)}), file_(file) {}

    const LayerMedia& media_for(const Layer& layer) override {
        if (media_.shader && layer.parameters != values_)
            media_.shader = media_.shader->with(layer.parameters, context_.notify);
        values_ = layer.parameters;
        const auto given = values_.find(input_name_);
        media_.filters_layers_below = is_filter_ && (given == values_.end() || value_text(given->second).empty());
        return media_;
    }

private:
    /// After any failure, the last good shader stays in use.
    bool do_load_step() override {
        const ShaderFile file = read_shader(file_);
        watch(file.files_to_watch());
        const std::uint64_t key = fingerprint_of(std::array<std::filesystem::path, 2>{file_, vertex_file_of(file_)});
        if (context_.guard.is_quarantined(key))
            fail(file_, ": not loaded, because it froze the output last time; save the file to try it again");
        context_.guard.run_trial(
            key, [&] { media_.shader = Shader(file, context_.output, values_, context_.notify, context_.textures); });
        media_.shader_key = key;

        is_filter_ = file.is_filter();
        const auto image = std::ranges::find(file.inputs, ShaderInput::Type::image, &ShaderInput::type);
        input_name_ = image != file.inputs.end() ? image->parameter.name : "";
        context_.shader_inputs.with([&](auto& inputs) { inputs[file_] = file.parameters(); });
        return true;
    }

    std::string file_;
    ShaderValues values_;
    bool is_filter_ = false;
    std::string input_name_;  ///< Of the image that it filters.
};

}  // namespace

std::shared_ptr<Asset> make_shader_asset(const std::string& file, LoaderContext& context) {
    return std::make_shared<ShaderAsset>(file, context);
}

}  // namespace followspot
