#include "core/report/report.h"

#include "core/display/figure_words.h"
#include "core/explore/errors/rescore.h"
#include "core/explore/unsaved_workload.h"
#include "core/report/figure_tables.h"
#include "core/report/listings.h"
#include "core/report/plots.h"
#include "core/report/rerun.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

namespace leeway {

namespace report {

namespace {

constexpr const char* styleSheet =
#include "report.css.inc"
    ;

constexpr const char* pageFrame = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{0} – Leeway report</title>
<style>
{1}</style>
</head>
<body>
<header><p class="kicker">Leeway report</p><h1>{0}</h1><p class="about">{2}</p>
<nav><a href="#overview">Overview</a><a href="#plots">Plots</a><a href="#variants">Variants</a><a href="#source">Workload and source</a></nav>
</header>
<main>
{3}</main>
<footer><p><b>Compiled</b> figures come from NVIDIA's compiler. <b>Measured</b> ones come from a GPU.
<b>Emulated</b> ones come from running the kernels' PTX on a CPU. <b>Modelled</b> ones are estimates for the card that is named,
and ± gives the band in which the true figure is expected.</p><p>Made by Leeway {4} on {5}.</p></footer>
</body>
</html>
)";

std::string workloadNameOf(const Exploration& exploration) {
    const std::filesystem::path& path = exploration.workloadPath;
    return isUnsavedWorkload(path) ? path.stem() : path.filename();
}

std::string aboutOf(const Exploration& exploration) {
    const std::size_t count =
        std::ranges::count_if(exploration.variants, [](const Variant& one) { return !one.plan.empty(); });
    std::string about = fmt::format("{} of {}, run by {}", counted(count, "variant"), exploration.sources.front().name,
                                    workloadNameOf(exploration));
    for (const std::string& setting : exploration.settings)
        if (!setting.starts_with('-'))
            about += " --set " + setting;
    about += fmt::format(". Errors are {}.", againstText(referenceOf(exploration)));
    std::vector<std::string> params;
    for (const auto& [name, value] : exploration.variants.front().figures.time.params)
        params.push_back(fmt::format("{} = {}", name, words::number(value, 9)));
    if (!params.empty())
        about += fmt::format(" Time and energy are for {}.", fmt::join(params, ", "));
    return about;
}

Html notesOf(const std::string& notes) {
    return notes.empty() ? Html() : html("<blockquote class=\"notes\">{}</blockquote>\n", notes);
}

Html listOf(std::span<const std::string> sentences, const char* style) {
    Html items;
    for (const std::string& sentence : sentences)
        items += html("<li>{}</li>", sentence);
    return items.empty() ? items : html("<ul class=\"{}\">{}</ul>\n", style, items);
}

Html articlesOf(std::span<const Variant> variants, const Rerun& outputs, PatchListings& patches) {
    Html articles;
    for (const Variant& variant : variants) {
        const auto figures = outputs.figures.find(&variant);
        articles += html(
            "<article id=\"variant-{}\"><div class=\"head\"><h3>{}</h3><p class=\"plan\">{}</p>\n{}{}</div>"
            "{}{}{}{}</article>\n",
            &variant - variants.data(), variant.name, planOf(variant), notesOf(variant.notes), headlinesOf(variant),
            figures == outputs.figures.end() ? Html() : figures->second, detailsOf(variant, variants.front()),
            listOf(variant.remarks, "remarks"), patches.listingOf(variant.patch));
    }
    return articles;
}

Html sourcesOf(const Exploration& exploration) {
    Html listings = listingOf(workloadNameOf(exploration), exploration.workloadText);
    for (const SourceFile& file : exploration.sources)
        listings += listingOf(file.name, file.text);
    return listings;
}

Html pageOf(const Exploration& exploration, const std::string& title, const Rerun& outputs) {
    Html body;
    const auto addSection = [&](const char* id, const char* heading, const Html& content) {
        if (!content.empty())
            body += html("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, heading, content);
    };
    PatchListings patches;
    addSection("notes", "Notes", notesOf(exploration.notes));
    addSection("overview", "Overview", overviewOf(exploration.variants));
    addSection("plots", "Plots", plotsOf(exploration.variants));
    addSection("variants", "Variants",
               html("{}{}", listOf(outputs.remarks, "caution"), articlesOf(exploration.variants, outputs, patches)));
    addSection("source", "Workload and source", html("{}{}", sourcesOf(exploration), patches.addedFiles()));
    return html(pageFrame, title, Html{styleSheet}, aboutOf(exploration), body, LEEWAY_VERSION,
                fmt::format("{:%Y-%m-%d}", fmt::localtime(std::time(nullptr))));
}

} // namespace

} // namespace report

Result<Report> makeReport(const Exploration& exploration, Result<Environment> environment, const ReportOptions& options,
                          const Control& control) {
    if (exploration.variants.empty() || exploration.sources.empty())
        return badInput({}, "there is nothing to report, as no variant has been run");
    report::Rerun outputs =
        LEEWAY_TRY(report::rerun(exploration, std::move(environment), options.mostPictured, control));
    return Report{report::pageOf(exploration, options.title, outputs).markup, outputs.pictured,
                  std::move(outputs.remarks)};
}

Result<void> checkReportPath(const std::filesystem::path& path) {
    if (std::error_code ignored; path.extension() != ".html" && path.extension() != ".htm" &&
                                 is_regular_file(path, ignored) && file_size(path, ignored) > 0)
        return badInput({path}, "this file exists, and has not been replaced",
                        "name a new file, or one that ends in .html");
    return {};
}

} // namespace leeway
