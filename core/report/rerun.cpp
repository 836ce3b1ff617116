#include "core/report/rerun.h"

#include "core/display/figure_words.h"
#include "core/report/output_figures.h"
#include "core/report/plots.h"

#include <algorithm>

namespace leeway::report {

namespace {

Html caution(std::string_view sentence) {
    return html("<p class=\"caution\">{}</p>\n", sentence);
}

std::string causeOf(const Error& error) {
    return toString(
        {.where = {std::filesystem::path(error.where.file).filename(), error.where.line}, .message = error.message});
}

Result<void> drawAll(const Exploration& exploration, Environment environment, std::span<const Variant* const> chosen,
                     Rerun& into, const Control& control) {
    Explorer explorer = LEEWAY_TRY(Explorer::open(exploration, std::move(environment), control));
    const Variant baseline = LEEWAY_TRY(explorer.evaluate({}, control));
    OutputFigures outputs;
    for (const Variant* saved : chosen) {
        control.report(fmt::format("running {} of {}", into.figures.size() + 1, counted(chosen.size(), "variant")),
                       static_cast<double>(into.figures.size()) / static_cast<double>(chosen.size()));
        const Result<Variant> ran = explorer.evaluate(saved->plan, {control.stop, {}});
        if (control.stop.stop_requested())
            return cancelled();
        Html& figures = into.figures[saved];
        if (!ran) {
            into.remarks.push_back(
                fmt::format("The outputs of {} could not be made again: {}.", saved->name, causeOf(ran.error())));
            figures = caution(into.remarks.back());
            continue;
        }
        ++into.pictured;
        figures = outputs.figuresOf(baseline, *ran);
        if (words::error(ran->figures) != words::error(saved->figures)) {
            into.remarks.push_back(
                fmt::format("The pictures of {} are from a run with an error of {} ({}), and not the "
                            "saved {}.",
                            saved->name, words::error(ran->figures), words::errorBasis(ran->figures),
                            words::error(saved->figures)));
            figures += caution(into.remarks.back());
        }
    }
    return {};
}

} // namespace

Result<Rerun> rerun(const Exploration& exploration, Result<Environment> environment, std::size_t most,
                    const Control& control) {
    std::vector<const Variant*> chosen = byInterest(exploration.variants);
    // Every other variant's pictures show the baseline.
    if (chosen.size() > 1)
        std::erase_if(chosen, [](const Variant* one) { return one->plan.empty(); });
    Rerun made;
    if (most == 0) {
        made.remarks.emplace_back("Pictures of the outputs were not asked for.");
        return made;
    }
    const std::size_t all = chosen.size();
    chosen.resize(std::min(all, most));
    std::ranges::sort(chosen);
    const Result<void> drawn = environment ? drawAll(exploration, std::move(*environment), chosen, made, control)
                                           : Failure(environment.error());
    if (control.stop.stop_requested())
        return cancelled();
    if (!drawn)
        made.remarks.push_back(fmt::format("There are no pictures, as the outputs could not be made again: {}. The "
                                           "figures, patches and notes are the saved ones, and are whole.",
                                           causeOf(drawn.error())));
    else if (all > chosen.size())
        made.remarks.push_back(fmt::format("Outputs are drawn for {} of the {} variants: first those with notes, then "
                                           "those that no other beats in both speed and error.",
                                           chosen.size(), all));
    return made;
}

} // namespace leeway::report
