#include "core/report/listings.h"
#include "core/report/output_figures.h"
#include "core/report/report.h"
#include "tests/keeping/kept.h"
#include "tests/trial.h"

#include <stb/stb_image.h>

#include <cmath>

namespace leeway::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// What follows each `lead` in a page, up to the next `end`.
std::vector<std::string> allAfter(const std::string& page, const std::string& lead, char end = '"') {
    std::vector<std::string> found;
    for (std::size_t at = page.find(lead); at != std::string::npos; at = page.find(lead, at)) {
        at += lead.size();
        found.push_back(page.substr(at, page.find(end, at) - at));
    }
    return found;
}

struct Decoded {
    int width = 0;
    int height = 0;
    std::vector<int> pixels; ///< 0xRRGGBB.
};

Decoded decodedPng(const std::string& base64) {
    const ScratchFolder scratch = must(ScratchFolder::create());
    must(writeFile(scratch.path() / "png", base64));
    const std::string png = succeed({"base64", "-d", "png"}, scratch.path()).output;
    Decoded picture;
    stbi_uc* rgb = stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(png.data()), static_cast<int>(png.size()),
                                         &picture.width, &picture.height, nullptr, 3);
    for (int at = 0; rgb && at < 3 * picture.width * picture.height; at += 3)
        picture.pixels.push_back(rgb[at] << 16 | rgb[at + 1] << 8 | rgb[at + 2]);
    stbi_image_free(rgb);
    return picture;
}

Report reportWithoutRuns(const Exploration& exploration, const std::string& title = "x") {
    return must(makeReport(exploration, failure(ErrorKind::BackendFailure, "there is no backend"), {title}));
}

TEST(Reports, UsersTextStaysTextAndNothingOutsideIsReferredTo) {
    const std::string text = "<script src=\"x\">&'{}";
    Exploration exploration = smallExploration("/home/student");
    exploration.notes = exploration.workloadText = text;
    exploration.settings = {text};
    exploration.sources = {{text, text + " caf\xE9 \x01"}};
    Variant& variant = exploration.variants[1] = listedVariant(text, text, text);
    variant.patch = "--- a/" + text + "\n+++ b/" + text + "\n@@ -1 +1 @@\n-" + text + "\n+" + text + "\n";
    variant.remarks = {text};
    variant.figures = {
        .backend = text, .device = text, .kernels = {{text}}, .time = {.bound = text}, .outputs = {{text, {}}}};

    const std::string page = reportWithoutRuns(exploration, text).html;
    EXPECT_THAT(page, AllOf(Not(HasSubstr("<script")), Not(HasSubstr("src=\"x")), Not(HasSubstr("/home/student")),
                            Not(HasSubstr("://")), Not(HasSubstr("url(")),
                            HasSubstr("&lt;script src=&quot;x&quot;&gt;&amp;&#39;{} caf\ufffd \ufffd")));
    for (const std::string& link : allAfter(page, "href=\""))
        EXPECT_TRUE(link == "#notes" || page.find("id=\"" + link.substr(1) + '"') != std::string::npos) << link;
}

TEST(Reports, EachFigureHasItsBasisAndItsBand) {
    Exploration exploration = smallExploration("lab");
    Figures& modelled = exploration.variants[1].figures;
    modelled.time.ms = 0.5;
    modelled.model = {.ms = 0.5, .timeBand = 1.2};
    modelled.speedup = 2;
    modelled.speedupBand = 1.1;
    modelled.error = 0.03;
    const std::string page = reportWithoutRuns(exploration).html;
    EXPECT_THAT(page, AllOf(HasSubstr("500\u00a0µs <span class=\"band\">±20 %</span></b><small>modelled, h100-sxm"),
                            HasSubstr("2.00× <span class=\"band\">±10 %</span></b><small>modelled"),
                            HasSubstr("3\u00a0%</b><small>emulated"), HasSubstr("time (ms), modelled, h100-sxm"),
                            HasSubstr("speed-up (×), modelled, h100-sxm"), Not(HasSubstr("measured"))));
    EXPECT_EQ(allAfter(page, "class=\"whisker").size(), 2U);

    exploration.variants.push_back(listedVariant("B", "b"));
    exploration.variants[2].figures = {.backend = "cuda", .device = "a40", .time = {3, TimeBasis::Measured}};
    EXPECT_THAT(reportWithoutRuns(exploration).html,
                AllOf(HasSubstr("3\u00a0ms<small>measured, a40"), HasSubstr("time (ms), measured, a40")));
}

TEST(Reports, APatchIsColouredByItsHunksAndAHeaderIsListedOnce) {
    const std::string patch = "--- a/k.cu\n+++ b/k.cu\n@@ -7,2 +7,2 @@\n a;\n--- i;\n+++ i;\n"
                              "--- /dev/null\n+++ b/leeway_x.cuh\n@@ -0,0 +1,1 @@\n+shared\n";
    report::PatchListings listings;
    EXPECT_THAT(allAfter(listings.listingOf(patch).markup, "<span class=", '\n'),
                ElementsAre(HasSubstr("hunk"), R"("kept" data-line="7"> a;)", R"("removed" data-line="8">--- i;)",
                            R"("added" data-line="">+++ i;)"));
    EXPECT_THAT(listings.listingOf(patch).markup, HasSubstr("href=\"#added-0\">leeway_x.cuh"));
    EXPECT_EQ(allAfter(listings.addedFiles().markup, "+shared").size(), 1U);
}

TEST(Reports, OneWrongPixelAndOneNanShowInAPictureThatIsScaledDown) {
    const auto withOutput = [](const std::vector<float>& values) {
        const std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
        return Variant{.outputs = {{"out", {ScalarType::F32, {8, 1024}, Blob(bytes)}}}};
    };
    std::vector<float> values(8 * 1024, 1);
    const Variant exact = withOutput(values);
    values[5] = 0.75;
    values[1024 + 20] = NAN;
    Variant variant = withOutput(values);
    variant.figures.outputs["out"].nonFinite = 1;

    report::OutputFigures figures;
    const std::string markup = figures.figuresOf(exact, variant).markup;
    const std::vector<std::string> pictures = allAfter(markup, "href=\"data:image/png;base64,");
    ASSERT_EQ(pictures.size(), 3U);
    EXPECT_THAT(decodedPng(pictures[0]).pixels, ::testing::Each(0xffffff));
    const Decoded error = decodedPng(pictures[2]);
    ASSERT_EQ(std::pair(error.width, error.height), std::pair(512, 4));
    EXPECT_EQ(error.pixels[2], 0xfcfdbf); // The end of magma.
    EXPECT_EQ(error.pixels[10], 0x00e5ff);
    EXPECT_EQ(std::ranges::count(error.pixels, error.pixels[0]), 512 * 4 - 2);
    EXPECT_THAT(markup, AllOf(HasSubstr("<span>0.25</span>"), HasSubstr("NaN or infinity")));
    EXPECT_THAT(figures.figuresOf(exact, variant).markup, HasSubstr("<use href=\"#picture-0\""));
}

TEST(Reports, WhatCannotBeDrawnIsSaidAndTheRestIsKept) {
    Exploration exploration = must(loadExploration(sourcePath("tests/explore/saved/format-1.leeway")));
    const Report none = reportWithoutRuns(exploration);
    EXPECT_THAT(none.remarks, ElementsAre(HasSubstr("could not be made again: there is no backend")));
    EXPECT_THAT(none.html, AllOf(HasSubstr(none.remarks.at(0)), HasSubstr("i += 2"), HasSubstr("#define SIZE 4")));

    exploration.variants[1].notes = "noted";
    exploration.variants[1].figures.error = 0.25;
    exploration.variants.push_back(listedVariant("stale", "gone", "noted too"));
    const Report some = must(makeReport(exploration, emulatorEnvironment(), {"x", 2}));
    EXPECT_EQ(some.pictured, 1U);
    EXPECT_THAT(some.remarks, ElementsAre(HasSubstr("an error of 50\u00a0% (emulated), and not the saved 25\u00a0%"),
                                          HasSubstr("The outputs of stale could not be made again"),
                                          HasSubstr("2 of the 3 variants")));
    EXPECT_THAT(some.html, HasSubstr("error: variant − exact"));
}

} // namespace
} // namespace leeway::testing
