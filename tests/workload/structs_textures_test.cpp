// What the reader and the binder make of textures and buffers of structs. tests/explore runs them with real sources.

#include "tests/workload/examples.h"

namespace leeway::testing {
namespace {

using Kind = Parameter::Kind;
using enum ScalarType;
using enum Texture::AddressMode;

const Parameter handle{"t", "cudaTextureObject_t", Kind::Scalar, U64, 0, 8};

Parameter pointerTo(const std::string& name) {
    const Parameter inner{"inner", "Inner", Kind::Struct, {}, 8, 4, {{"x", "float", Kind::Scalar, F32, 0, 4}}};
    const Parameter type{
        "",
        name,
        Kind::Struct,
        {},
        0,
        24,
        {{"id", "short", Kind::Scalar, I16, 0, 2}, inner, {"next", "void *", Kind::Pointer, {}, 16, 8}},
        {name}};
    return {"p", name + " *", Kind::Pointer, {}, 0, 8, {type}};
}

Result<Job> jobOf(const std::string& buffer, const std::string& step, Size size = Size::Quality) {
    const Parameter floats{"f", "float *", Kind::Pointer, F32, 0, 8};
    return jobWith("params.n = 2\ntiming.n = 7\nbuffers.a = {" + buffer + "}\n[[steps]]\n" + step, size,
                   {{"fetch", {handle}},
                    {"move", {pointerTo("a::Body")}},
                    {"other", {pointerTo("b::Body")}},
                    {"scale", {floats}}});
}

std::string launch(const std::string& kernel, const std::string& argument) {
    return "kernel = '" + kernel + "'\ngrid = 1\nblock = 1\nargs = [" + argument + "]";
}

Result<Texture> textureOf(const std::string& buffer, const std::string& keys) {
    const Job job = LEEWAY_TRY(jobOf(buffer, launch("fetch", "{'$texture' = 'a'" + keys + "}")));
    return std::get<LaunchStep>(job.steps[0].action).arguments[0].textures.at(0).texture;
}

TEST(TextureArguments, TheShapeGivesTheGeometry) {
    EXPECT_EQ(must(textureOf("type = 'f32', shape = [12]", "")), (Texture{.extents = {12, 1, 1}}));
    EXPECT_EQ(must(textureOf("type = 'f32', shape = [3, 2, 2]", ", channels = 2, memory = 'linear'")),
              (Texture{.extents = {6, 1, 1}, .channels = 2}));
    EXPECT_EQ(must(textureOf("type = 'f32', shape = [12]", ", filter = 'point'")),
              (Texture{.dimensions = 1, .extents = {12, 1, 1}}));
    EXPECT_EQ(must(textureOf("type = 'f32', shape = [2, 3, 5]", ", layered = true")),
              (Texture{.dimensions = 2, .layered = true, .extents = {5, 3, 2}}));
    EXPECT_EQ(must(textureOf("type = 'u8', shape = [3, 5, 4]",
                             ", channels = 4, filter = 'linear', address = ['wrap', 'border'], normalized = true, "
                             "read = 'normalized_float'")),
              (Texture{2, false, {5, 3, 1}, 4, Texture::Filter::Linear, {Wrap, Border, Border}, true, true}));
}

TEST(TextureArguments, WhatCudaWouldRefuseOrIgnoreIsAnError) {
    const std::array<std::string, 3> cases[] = {
        {"'f32', shape = [4, 3]", "channels = 3", "w.toml:10: a texture has 1, 2 or 4 channels, not 3"},
        {"'f32', shape = [4, 3]", "channels = 4", "needs a shape that ends in 4, but 'a' has [4, 3]"},
        {"'f32', shape = [2, 2, 2, 2]", "channels = 1", "a texture has at most 3 axes"},
        {"'f32', shape = [4]", "layered = true", "a layered texture is an array of 2 or 3 axes"},
        {"'f32', shape = [200000]", "memory = 'array'", "200000 texels along x, and CUDA allows 1 to 131072"},
        {"'f64', shape = [4]", "channels = 1", "w.toml:10: a texture cannot hold f64"},
        {"'u8', shape = [4]", "filter = 'linear'", "a linear filter needs floats"},
        {"'i32', shape = [4]", "read = 'normalized_float'", "only integers of 8 or 16 bits"},
        {"'f32', shape = [4]", "address = 'wrap'", "need normalized coordinates"},
        {"'f32', shape = [4]", "memory = 'linear', filter = 'linear'", "linear memory has no filter"},
        {"'f32', shape = [4]", "address = 'clmap'", "did you mean 'clamp'?"},
        {"'f32', shape = [4]", "normalised = true", "did you mean 'normalized'?"},
        {"'struct a::Body', shape = [4]", "channels = 1", "a texture cannot hold the structs of 'a'"}};
    for (const auto& [buffer, keys, words] : cases)
        EXPECT_THAT(errorOf(textureOf("type = " + buffer, ", " + keys)), HasSubstr(words));
    EXPECT_THAT(errorOf(jobOf("type = 'f32', shape = [4]", launch("fetch", "'a'"))),
                HasSubstr("give it a texture of a buffer"));
}

TEST(StructBuffers, EachFieldIsTiledAtTheTimingSize) {
    const Job job =
        must(jobOf("type = 'struct a::Body', shape = ['n'], fields = {id = {values = [4, 5]}, inner.x = {expr = 'i'}}",
                   launch("move", "'a'"), Size::Timing));
    const JobBuffer& buffer = job.buffers[0];
    std::string bytes(sizeInBytes(buffer), '\0');
    writeInitialData(buffer, std::as_writable_bytes(std::span(bytes)));
    const auto outputs = outputsOf(buffer, Blob(bytes));
    EXPECT_EQ(outputs.size(), 2U);
    EXPECT_THAT(valuesOf(outputs.at("a.id")), ElementsAre(4, 5, 4, 5, 4, 5, 4));
    EXPECT_THAT(valuesOf(outputs.at("a.inner.x")), ElementsAre(0, 1, 2, 3, 4, 5, 6));
}

TEST(StructBuffers, MistakesInTheirFieldsAreNamed) {
    const Refusal cases[] = {{"fields.di = {fill = 1}", "w.toml:5: 'a::Body' has no field 'di'"},
                             {"fields.id = 1", "'a.id' takes a table that holds an initialiser"},
                             {"fields.id = {fill = 1.5}", "a value of 'a.id'"},
                             {"fields.id = {expr = 'i1'}", "'a.id' has the shape [2], so it has no index 'i1'"},
                             {"fields.id = {metric = 'mismatch'}", "'metric' has no effect without output = true"},
                             {"fields.inner = {fill = 1}", "name each of its fields, as in inner.x"},
                             {"fields.next = {fill = 1}", "the field 'next' is 'void *', which holds no numbers"},
                             {"fields = {inner.x = {fill = 1}, 'inner.x' = {fill = 2}}", "'a.inner.x' is given twice"},
                             {"fill = 1", "its initialisers go under 'fields'"},
                             {"file = 'a.npy'", "whole structs can be read only from a .bin file"}};
    for (const auto& [keys, words] : cases)
        EXPECT_THAT(errorOf(jobOf("type = 'struct a::Body', shape = [2], " + keys, launch("move", "'a'"))),
                    HasSubstr(words));
}

TEST(StructBuffers, MistakesInTheirUseAreNamed) {
    const Refusal cases[] = {{launch("other", "'a'"), "but is given buffer 'a', which holds struct a::Body"},
                             {launch("scale", "'a'"), "declare the buffer as f32"},
                             {launch("move", "{'$buffer' = 'a', offset = 3}"), "the offset into 'a'"},
                             {"fill = {buffer = 'a', value = 1}", "'fill' can only set it to 0"},
                             {"read = {name = 'v', buffer = 'a'}", "'a' holds structs, so 'read' needs a 'field'"},
                             {"read = {name = 'v', buffer = 'a', field = 'inner.y'}", "did you mean 'inner.x'?"}};
    for (const auto& [step, words] : cases)
        EXPECT_THAT(errorOf(jobOf("type = 'struct a::Body', shape = [2]", step)), HasSubstr(words));
    const std::string step = launch("move", "'a'");
    EXPECT_THAT(errorOf(jobOf("type = 'struct Body', shape = [2]", step)), HasSubstr("may be 'a::Body' or 'b::Body'"));
    EXPECT_THAT(errorOf(jobOf("type = 'struct a::Bdy', shape = [2]", step)), HasSubstr("did you mean 'a::Body'?"));
    EXPECT_THAT(errorOf(jobOf("type = 'struct a::Body', shape = [2e8]", step)), HasSubstr("and the limit is 4 GiB"));
}

} // namespace
} // namespace leeway::testing
