#include "plugins/tensor-core/tensor_core.h"

namespace leeway {

namespace {

class TensorCore : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override { return {.name = "tensor-core"}; }
    [[nodiscard]] std::optional<Offer> offer(const Facts&, const Site&) const override { return std::nullopt; }
    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts&, const ResolvedChoice&) const override {
        return badInput({}, "tensor-core takes no site");
    }
};

} // namespace

std::shared_ptr<const Technique> makeTensorCore() {
    return std::make_shared<TensorCore>();
}

} // namespace leeway
