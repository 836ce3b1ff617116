#include "core/labs/figures.h"
#include "core/labs/patterns.h"
#include "core/model/card.h"
#include "core/support/files.h"
#include "core/support/suggest.h"
#include "core/workload/text.h"
#include "core/workload/toml_node.h"

#include <fmt/format.h>

namespace leeway::labs {

namespace {

constexpr int labFormat = 1;
constexpr std::uintmax_t maxLabBytes = 256U << 10;
constexpr std::size_t maxListLength = 50;

using NodeKind = TomlNode::Kind;

/// The items of the list under a key. One item may stand alone, and the key may be missing.
Result<std::span<const TomlNode>> itemsOf(const TomlNode& table, std::string_view key) {
    const TomlNode* node = table.find(key);
    if (!node || node->kind != NodeKind::List)
        return std::span(node, node ? 1 : 0);
    if (node->children.size() > maxListLength)
        return badInput(node->where, fmt::format("there are {} '{}', and the limit is {}", node->children.size(), key,
                                                 maxListLength));
    return std::span(node->children);
}

/// Empty if the key is missing.
Result<std::string> textOf(const TomlNode& table, std::string_view key) {
    const TomlNode* node = table.find(key);
    return node ? node->asText() : std::string();
}

Result<Plan> choicesOf(const TomlNode& table, std::string_view key, Result<Choice> (*parse)(std::string_view)) {
    Plan choices;
    for (const TomlNode& item : LEEWAY_TRY(itemsOf(table, key))) {
        const Result<Choice> choice = parse(LEEWAY_TRY(item.asText()));
        if (!choice)
            return badInput(item.where, choice.error().message, choice.error().hint);
        choices.push_back(*choice);
    }
    return choices;
}

Result<void> checkPanelLinks(const TomlNode& node) {
    constexpr std::string_view target = "](panel:)";
    const std::string_view text = node.text;
    for (std::size_t end = text.find(target); end != std::string_view::npos; end = text.find(target, end + 1)) {
        const std::size_t start = text.rfind('[', end) + 1;
        const TomlNode name{NodeKind::Text, "panel", node.where, {}, std::string(text.substr(start, end - start))};
        LEEWAY_TRY(name.asChoice(panelNames));
    }
    return {};
}

Prose plainProse(const std::string& text) {
    return {text, {{text, std::nullopt}}};
}

Goal goalOfPatterns(Goal::Kind kind, Plan patterns, const Location& where) {
    std::vector<std::string> texts;
    std::ranges::transform(patterns, std::back_inserter(texts), patternText);
    const std::string list = fmt::format("{}", fmt::join(texts, " and "));
    const std::string says = kind == Goal::Kind::Uses ? "Switch on " + list
                             : patterns.empty()       ? "Switch everything off"
                                                      : "Use only " + list;
    return {.kind = kind, .patterns = std::move(patterns), .says = plainProse(says), .where = where};
}

Result<std::vector<std::string>> settingsOf(const TomlNode& table) {
    LEEWAY_TRY(table.expect(NodeKind::Table));
    std::vector<std::string> settings;
    settings.reserve(table.children.size());
    for (const TomlNode& param : table.children)
        settings.push_back(param.key + '=' +
                           (param.kind == NodeKind::Number ? toString(param.number) : LEEWAY_TRY(param.asText())));
    return settings;
}

class LabReader {
public:
    explicit LabReader(const std::filesystem::path& path) {
        m_lab.path = path;
        (void)addVariables("", {});
        (void)addVariables("exact_", {.ofExact = true});
    }

    Result<Lab> read(const TomlNode& root) {
        const TomlNode* format = LEEWAY_TRY(root.require("format", "a lab"));
        LEEWAY_TRY(format->expect(NodeKind::Number));
        if (format->number.real != labFormat)
            return badInput(format->where, fmt::format("this Leeway reads labs of format {}, not {}", labFormat,
                                                       toString(format->number)));
        LEEWAY_TRY(root.allowOnly({"format", "title", "summary", "workload", "set", "card", "steps"}, "a lab"));
        m_lab.title = LEEWAY_TRY(LEEWAY_TRY(root.require("title", "a lab"))->asText());
        m_lab.summary = LEEWAY_TRY(textOf(root, "summary"));
        LEEWAY_TRY(root.require("workload", "a lab"));
        LEEWAY_TRY(readSetup(root));
        for (const TomlNode& table : LEEWAY_TRY(itemsOf(root, "steps")))
            LEEWAY_TRY(readStep(table));
        if (m_lab.steps.empty())
            return badInput(root.where, "the lab has no steps", "each starts with [[steps]]");
        return std::move(m_lab);
    }

private:
    Step& step() { return m_lab.steps.back(); }

    /// False if one of the names is taken.
    [[nodiscard]] bool addVariables(const std::string& prefix, Variable variable) {
        for (const FigureName& figure : figureNames()) {
            if (!m_scope.variables.emplace(prefix + std::string(figure.name), m_lab.variables.size()).second)
                return false;
            m_lab.variables.push_back(variable);
            ++variable.figure;
        }
        return true;
    }

    Result<Formula> noteUses(Formula formula) {
        for (const Expression::Term& term : formula.expression.terms) {
            if (term.op != Expression::Op::Variable)
                continue;
            const Variable& variable = m_lab.variables[term.variable];
            Step& owner = variable.step ? m_lab.steps[*variable.step] : step();
            if (isOfSite(variable.figure) && owner.site.empty())
                return badInput(formula.where(), fmt::format("'{}' needs a 'site' in the step '{}'",
                                                             figureNames()[variable.figure].name, owner.title));
            if (std::ranges::count(owner.uses, variable.figure) == 0)
                owner.uses.push_back(variable.figure);
        }
        return formula;
    }

    Result<Formula> formulaOf(const TomlNode& node) { return noteUses(LEEWAY_TRY(node.asFormula(m_scope))); }

    Result<Prose> proseOf(const TomlNode& node) {
        LEEWAY_TRY(node.expect(NodeKind::Text));
        LEEWAY_TRY(checkPanelLinks(node));
        Prose prose{.source = std::string(text::trimmed(node.text))};
        std::string_view rest = prose.source;
        for (std::size_t start = rest.find("{{"); start != std::string_view::npos; start = rest.find("{{")) {
            const std::size_t end = rest.find("}}", start);
            if (end == std::string_view::npos)
                return badInput(node.where, fmt::format("'{}' has a '{{{{' with no '}}}}'", node.key),
                                "double braces hold a formula; write { { where you mean two braces");
            Formula value = LEEWAY_TRY(parseFormula(rest.substr(start + 2, end - start - 2), node.where, m_scope));
            prose.parts.push_back({std::string(rest.substr(0, start)), LEEWAY_TRY(noteUses(std::move(value)))});
            rest.remove_prefix(end + 2);
        }
        prose.parts.push_back({std::string(rest), std::nullopt});
        return prose;
    }

    /// Empty if the key is missing.
    Result<Prose> proseOf(const TomlNode& table, std::string_view key) {
        const TomlNode* node = table.find(key);
        return node ? proseOf(*node) : Prose();
    }

    Result<void> readSetup(const TomlNode& table) {
        if (const TomlNode* node = table.find("workload")) {
            const std::filesystem::path file = (folderOf(m_lab.path) / LEEWAY_TRY(node->asText())).lexically_normal();
            if (file.extension() != ".toml" || isLabPath(file))
                return badInput(node->where, fmt::format("'{}' is not a workload", node->text),
                                "name a workload's .toml file; leeway init drafts one from a source");
            if (std::error_code ignored; !is_regular_file(file, ignored))
                return badInput(node->where, fmt::format("there is no workload {}", file.string()),
                                "its path starts from the lab's folder");
            m_setup.workload = file;
            m_setup.settings.clear();
        }
        if (const TomlNode* node = table.find("set"))
            m_setup.settings = LEEWAY_TRY(settingsOf(*node));
        if (const TomlNode* node = table.find("card")) {
            std::vector<std::string> names;
            std::ranges::transform(knownCards(), std::back_inserter(names), &Card::name);
            m_setup.card = text::lowerCase(LEEWAY_TRY(node->asText()));
            if (std::ranges::count(names, m_setup.card) == 0)
                return badInput(node->where, fmt::format("unknown card '{}'", node->text),
                                suggestName(node->text, names));
        }
        return {};
    }

    Result<Goal> readGoal(const TomlNode& table) {
        LEEWAY_TRY(table.allowOnly({"uses", "only", "holds", "says"}, "a goal"));
        const TomlNode* test = LEEWAY_TRY(table.findOneOf({"uses", "only", "holds"}, "a goal", "make them two goals"));
        if (!test)
            return badInput(table.where, "a goal needs 'uses', 'only' or 'holds'");
        Goal goal{.where = table.where};
        if (test->key == "holds") {
            goal.condition = LEEWAY_TRY(formulaOf(*test));
            LEEWAY_TRY(table.require("says", "a goal with 'holds'"));
        } else {
            goal = goalOfPatterns(test->key == "uses" ? Goal::Kind::Uses : Goal::Kind::Only,
                                  LEEWAY_TRY(choicesOf(table, test->key, parsePattern)), table.where);
        }
        if (const TomlNode* says = table.find("says"))
            goal.says = LEEWAY_TRY(proseOf(*says));
        return goal;
    }

    Result<void> readChoices(const TomlNode& table, Question& question) {
        LEEWAY_TRY(table.allowOnly({"ask", "predict", "choices", "why"}, "a question with choices"));
        for (const TomlNode& item : LEEWAY_TRY(itemsOf(table, "choices"))) {
            LEEWAY_TRY(item.allowOnly({"text", "right", "why"}, "a choice"));
            Question::Reply choice{.text = LEEWAY_TRY(LEEWAY_TRY(item.require("text", "a choice"))->asText())};
            if (std::ranges::count(question.replies, choice.text, &Question::Reply::text) > 0)
                return badInput(item.where, fmt::format("two choices read '{}'", choice.text));
            if (const TomlNode* right = item.find("right"))
                choice.value = LEEWAY_TRY(formulaOf(*right));
            choice.why = LEEWAY_TRY(proseOf(*LEEWAY_TRY(item.require("why", "a choice"))));
            question.replies.push_back(std::move(choice));
        }
        if (question.replies.size() < 2)
            return badInput(table.where, "a question needs two choices or more");
        return {};
    }

    Result<void> readNumber(const TomlNode& table, Question& question) {
        LEEWAY_TRY(table.allowOnly({"ask", "predict", "answer", "unit", "within_percent", "mistakes", "why"},
                                   "a question with an answer"));
        question.answer = LEEWAY_TRY(formulaOf(*table.find("answer")));
        question.unit = LEEWAY_TRY(textOf(table, "unit"));
        if (const TomlNode* within = table.find("within_percent")) {
            LEEWAY_TRY(within->expect(NodeKind::Number));
            if (!(within->number.real >= 0 && within->number.real < 100))
                return badInput(within->where, "'within_percent' is at least 0, and under 100");
            question.tolerance = within->number.real / 100;
        }
        for (const TomlNode& item : LEEWAY_TRY(itemsOf(table, "mistakes"))) {
            LEEWAY_TRY(item.allowOnly({"answer", "why"}, "a mistake"));
            Formula value = LEEWAY_TRY(formulaOf(*LEEWAY_TRY(item.require("answer", "a mistake"))));
            Prose why = LEEWAY_TRY(proseOf(*LEEWAY_TRY(item.require("why", "a mistake"))));
            question.replies.push_back({{}, std::move(value), std::move(why)});
        }
        return {};
    }

    Result<Question> readQuestion(const TomlNode& table) {
        LEEWAY_TRY(table.allowOnly({"ask", "predict", "answer", "unit", "within_percent", "mistakes", "choices", "why"},
                                   "a question"));
        Question question{.where = table.where};
        question.ask = LEEWAY_TRY(proseOf(*LEEWAY_TRY(table.require("ask", "a question"))));
        for (const Question& other : step().questions)
            if (other.ask.source == question.ask.source)
                return badInput(table.where, "the step asks this question twice");
        question.why = LEEWAY_TRY(proseOf(table, "why"));
        if (const TomlNode* predict = table.find("predict"))
            question.isPrediction = LEEWAY_TRY(predict->asBoolean());
        if (question.isPrediction && step().goals.empty())
            return badInput(table.where, "a prediction needs a goal in its step, which puts it to the test");
        if (table.find("choices")) {
            question.kind = Question::Kind::Choice;
            LEEWAY_TRY(readChoices(table, question));
        } else if (table.find("answer")) {
            question.kind = Question::Kind::Number;
            LEEWAY_TRY(readNumber(table, question));
        } else {
            LEEWAY_TRY(table.allowOnly({"ask", "why"}, "a question with no 'answer' and no 'choices'"));
        }
        return question;
    }

    Result<void> readGoals(const TomlNode& table) {
        if (const TomlNode* apply = table.find("apply")) {
            step().solution = LEEWAY_TRY(choicesOf(table, "apply", parseChoice));
            for (const Choice& choice : *step().solution)
                step().goals.push_back(goalOfPatterns(Goal::Kind::Uses, {choice}, apply->where));
            step().goals.push_back(goalOfPatterns(Goal::Kind::Only, *step().solution, apply->where));
            if (!step().solution->empty())
                step().goals.back().says = plainProse("Leave everything else off");
        }
        for (const TomlNode& item : LEEWAY_TRY(itemsOf(table, "goals")))
            step().goals.push_back(LEEWAY_TRY(readGoal(item)));
        if (table.find("solution"))
            step().solution = LEEWAY_TRY(choicesOf(table, "solution", parseChoice));
        if (!step().goals.empty() && !step().solution)
            return badInput(table.where, "a step with goals needs a 'solution'", "list the choices that meet them");
        return {};
    }

    Result<void> readName(const TomlNode& node) {
        step().name = LEEWAY_TRY(node.asText());
        if (!text::isIdentifier(step().name))
            return badInput(node.where, fmt::format("'{}' cannot be a step's name", node.text),
                            "use letters, digits and _, as in 'capped'");
        if (!addVariables(step().name + '_', {.step = m_lab.steps.size() - 1}))
            return badInput(node.where, fmt::format("the name '{}' is taken", node.text));
        return {};
    }

    Result<void> readStep(const TomlNode& table) {
        LEEWAY_TRY(table.allowOnly({"title", "name", "workload", "set", "card", "panel", "site", "text", "hints",
                                    "apply", "goals", "questions", "afterwards", "solution", "claims"},
                                   "a step"));
        const std::string title = LEEWAY_TRY(LEEWAY_TRY(table.require("title", "a step"))->asText());
        if (std::ranges::count(m_lab.steps, title, &Step::title) > 0)
            return badInput(table.where, fmt::format("two steps have the title '{}'", title),
                            "a student's progress is kept by the titles");
        LEEWAY_TRY(readSetup(table));
        m_lab.steps.push_back({.title = title, .setup = m_setup, .where = table.where});
        if (const TomlNode* panel = table.find("panel"))
            step().panel = panelNames[LEEWAY_TRY(panel->asChoice(panelNames))];
        step().site = LEEWAY_TRY(textOf(table, "site"));
        step().text = LEEWAY_TRY(proseOf(*LEEWAY_TRY(table.require("text", "a step"))));
        step().afterwards = LEEWAY_TRY(proseOf(table, "afterwards"));
        for (const TomlNode& item : LEEWAY_TRY(itemsOf(table, "hints")))
            step().hints.push_back(LEEWAY_TRY(proseOf(item)));
        LEEWAY_TRY(readGoals(table));
        for (const TomlNode& item : LEEWAY_TRY(itemsOf(table, "questions")))
            step().questions.push_back(LEEWAY_TRY(readQuestion(item)));
        if (step().goals.empty() && step().questions.empty())
            return badInput(table.where, "the step has nothing to check", "give it 'apply', 'goals' or 'questions'");
        for (const TomlNode& item : LEEWAY_TRY(itemsOf(table, "claims")))
            step().claims.push_back(LEEWAY_TRY(formulaOf(item)));
        const TomlNode* name = table.find("name");
        return name ? readName(*name) : Result<void>();
    }

    Lab m_lab;
    Scope m_scope;
    Setup m_setup{.card = std::string(defaultCardName)};
};

} // namespace

bool isLabPath(const std::filesystem::path& path) {
    return text::lowerCase(path.filename().string()).ends_with(labSuffix);
}

Result<Lab> readLab(const std::filesystem::path& path) {
    if (!isLabPath(path))
        return badInput({path.string()}, fmt::format("the name of a lab ends in {}", labSuffix));
    const std::string text = LEEWAY_TRY(readFile(path, maxLabBytes));
    return LabReader(path).read(LEEWAY_TRY(parseToml(text, path.string())));
}

} // namespace leeway::labs
