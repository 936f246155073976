#include "peer.h"

#include <spirv-tools/optimizer.hpp>

struct peer {
    spvtools::Optimizer optimizer{SPV_ENV_UNIVERSAL_1_6};
    spvtools::OptimizerOptions options;
    std::vector<uint32_t> output;
};

peer *peer_create(bool for_size) {
    auto *self = new peer;
    self->optimizer.SetMessageConsumer([](auto...) {});
    self->options.set_run_validator(false);
    if (for_size)
        self->optimizer.RegisterSizePasses();
    else
        self->optimizer.RegisterPerformancePasses();
    return self;
}

void peer_destroy(peer *self) {
    delete self;
}

const uint32_t *peer_run(peer *self, const uint32_t *code, size_t size, size_t *new_size) {
    if (!self->optimizer.Run(code, size / sizeof *code, &self->output, self->options))
        return nullptr;
    *new_size = self->output.size() * sizeof *code;
    return self->output.data();
}

const char *peer_version() {
    return spvSoftwareVersionString();
}
