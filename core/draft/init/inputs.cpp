#include "core/draft/init/guesses.h"
#include "core/workload/struct_fields.h"
#include "core/workload/text.h"

#include <cmath>

namespace leeway::draft {

namespace {

using HostKind = HostValue::Kind;

bool holdsVariable(const HostValue& value) {
    return value.kind == HostKind::Variable || std::ranges::any_of(value.operands, holdsVariable);
}

/// The variable that an expression only passes on, if its own value is a constant or is not known.
const HostValue* leafOf(const HostValue& value) {
    if (value.kind != HostKind::Variable)
        return nullptr;
    return value.operands.empty() || !holdsVariable(value.operands.front()) ? &value : leafOf(value.operands.front());
}

std::optional<double> realOf(const HostValue& value) {
    if (value.kind == HostKind::Number)
        return value.number;
    std::vector<double> numbers;
    for (const HostValue& operand : value.operands) {
        const std::optional<double> number = realOf(operand);
        if (!number)
            return std::nullopt;
        numbers.push_back(*number);
    }
    if (numbers.empty() || value.kind == HostKind::Variable)
        return numbers.empty() ? std::nullopt : std::optional(numbers.front());
    const double a = numbers.front();
    const double b = numbers.back();
    const std::pair<std::string_view, double> results[] = {{"+", a + b},
                                                           {"-", a - b},
                                                           {"*", a * b},
                                                           {"ratio", a / b},
                                                           {"negate", -a},
                                                           {"ceil", std::ceil(a)},
                                                           {"floor", std::floor(a)},
                                                           {"sqrt", std::sqrt(a)}};
    for (const auto& [text, result] : results)
        if (text == value.text)
            return std::isfinite(result) ? std::optional(result) : std::nullopt;
    std::vector<Polynomial> whole;
    whole.reserve(numbers.size());
    for (const double number : numbers)
        whole.emplace_back(static_cast<std::int64_t>(std::clamp(number, -0x1p62, 0x1p62)));
    return numberOf(operate(value.text, whole), {});
}

class InputLister {
public:
    InputLister(const Subject& subject, const Approach& approach, Sketch& sketch)
        : m_subject(subject), m_approach(approach), m_sketch(sketch),
          m_launch(approach.followsHost && subject.kernel.launch ? &*subject.kernel.launch : nullptr) {}

    HostShape list() {
        const std::vector<Parameter>& parameters = m_subject.source.kernels.front().parameters;
        for (std::size_t position = 0; position < parameters.size(); ++position)
            add({.atom = atomOfParameter(m_subject, position),
                 .name = parameters[position].name,
                 .parameter = &parameters[position]},
                m_launch ? &m_launch->arguments : nullptr, std::to_string(position));
        for (const SurveyedSymbol& symbol : m_subject.kernel.symbols)
            addSymbol(symbol);

        HostShape shape;
        if (m_launch)
            readBlock(shape);
        // A variable that is passed as it is goes by the parameter's name.
        for (Input& input : m_sketch.inputs)
            if (const HostValue* leaf = input.host ? leafOf(*input.host) : nullptr;
                leaf && input.kind == Input::Kind::Integer && !m_variables.contains(leaf->variable))
                m_variables[leaf->variable] = addParam(input.name, realOf(*leaf));
        for (Input& input : m_sketch.inputs)
            giveValue(input);
        if (!m_launch)
            return shape;
        // A known value that no argument depends on is not worth a param.
        m_pin = [&](const HostValue& leaf) {
            const std::optional<double> value = realOf(leaf);
            return value ? static_cast<std::int64_t>(*value) : addParam(m_sketch.takeName(leaf.text), {});
        };
        for (std::size_t axis = 0; axis < 3; ++axis)
            shape.grid[axis] = shape.block ? integerOf(m_launch->grid[axis]) : std::nullopt;
        shape.sharedBytes = integerOf(m_launch->sharedBytes);
        return shape;
    }

private:
    using HostTable = std::map<std::string, HostValue>;

    void add(Input input, const HostTable* host, const std::string& key) {
        const Parameter& parameter = *input.parameter;
        if (parameter.kind == Parameter::Kind::Struct) {
            for (const Parameter& member : parameter.members) {
                Input inner = input;
                inner.atom.text += '.' + member.name;
                inner.name += '_' + member.name;
                inner.parameter = &member;
                add(std::move(inner), host, key);
            }
            return;
        }
        if (parameter.kind == Parameter::Kind::Array || (input.symbol && parameter.kind == Parameter::Kind::Pointer))
            return;
        input.kind = parameter.kind == Parameter::Kind::Pointer    ? Input::Kind::Pointer
                     : parameter.kind == Parameter::Kind::Bool     ? Input::Kind::Truth
                     : parameter.typeName == "cudaTextureObject_t" ? Input::Kind::Texture
                     : isFloat(*parameter.type)                    ? Input::Kind::Real
                                                                   : Input::Kind::Integer;
        if (host && host->contains(key + input.atom.text))
            input.host = &host->at(key + input.atom.text);
        input.name = m_sketch.takeName(input.name);
        m_sketch.inputs.push_back(std::move(input));
    }

    /// A symbol is a buffer. Unless it is an array, its numbers are inputs too.
    void addSymbol(const SurveyedSymbol& symbol) {
        const Parameter& pointer = symbol.pointer;
        if (pointer.typeName.find('*') != std::string::npos || (!pointer.type && !pointeeOf(pointer)))
            return;
        Input input{.kind = Input::Kind::Array, .name = pointer.name, .parameter = &pointer, .symbol = &symbol};
        // One that only the survey knows of gets an atom that the kernel does not have.
        input.atom = {.kind = Atom::Kind::Name, .name = UINT32_MAX / 2 + m_sketch.inputs.size()};
        const std::string bare = pointer.name.substr(pointer.name.rfind(':') + 1);
        if (const Syntax* syntax = m_subject.source.syntax.get())
            for (NameId id = 0; id < syntax->names.size(); ++id)
                if (!syntax->names[id].instance && syntax->names[id].text == bare)
                    input.atom.name = id;
        const HostTable* host = m_approach.followsHost ? &symbol.values : nullptr;
        if (symbol.extents.empty() && pointeeOf(pointer)) {
            add({.atom = input.atom, .name = bare, .parameter = pointeeOf(pointer), .symbol = &symbol}, host, "");
        } else if (symbol.extents.empty()) {
            Input number = input;
            number.kind = isFloat(*pointer.type) ? Input::Kind::Real : Input::Kind::Integer;
            number.host = host && host->contains("") ? &host->at("") : nullptr;
            number.name = m_sketch.takeName(bare + "_value");
            m_sketch.inputs.push_back(std::move(number));
        }
        input.name = m_sketch.takeName(bare);
        m_sketch.inputs.push_back(std::move(input));
    }

    Polynomial addParam(const std::string& name, std::optional<double> hostValue, bool isReal = false) {
        if (hostValue && !isReal)
            hostValue = std::trunc(*hostValue);
        m_sketch.params.push_back({name, hostValue.value_or(0), hostValue, isReal});
        return paramNamed(name);
    }

    void giveValue(Input& input) {
        const std::optional<double> number = input.host ? realOf(*input.host) : std::nullopt;
        if (input.kind == Input::Kind::Real || input.kind == Input::Kind::Truth) {
            input.value = addParam(input.name, number, input.kind == Input::Kind::Real);
        } else if (input.kind == Input::Kind::Integer) {
            const std::optional<Polynomial> value =
                input.host && holdsVariable(*input.host) ? integerOf(*input.host) : std::nullopt;
            input.value = value ? *value : addParam(input.name, number);
        }
    }

    /// The variables that decide the block become numbers, so that the grid and the arguments agree with it.
    void readBlock(HostShape& shape) {
        const bool isFlat = realOf(m_launch->block[1]) == 1;
        const std::int64_t fallback = !isFlat ? 16 : m_approach.threads != 0 ? m_approach.threads : 256;
        std::array<std::int64_t, 3> block{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            m_pin = [&](const HostValue& leaf) {
                const std::optional<double> value = realOf(leaf);
                shape.blockIsGuessed |= !value;
                return value ? static_cast<std::int64_t>(*value) : fallback;
            };
            block[axis] =
                std::min<std::int64_t>(integerOf(m_launch->block[axis]).value_or(0).constant().value_or(0), 2048);
        }
        m_pin = nullptr;
        if (std::ranges::min(block) > 0 && block[0] * block[1] * block[2] <= 1024)
            shape.block = block;
        std::erase_if(m_variables, [&](const auto& each) { return !shape.block || *each.second.constant() > 1024; });
    }

    std::optional<Polynomial> integerOf(const HostValue& value) {
        if (!holdsVariable(value)) {
            const std::optional<double> number = realOf(value);
            return number && std::abs(*number) < 0x1p62 ? std::optional<Polynomial>(static_cast<std::int64_t>(*number))
                                                        : std::nullopt;
        }
        if (const HostValue* leaf = leafOf(value)) {
            if (!m_variables.contains(leaf->variable))
                m_variables[leaf->variable] =
                    m_pin ? m_pin(*leaf) : addParam(m_sketch.takeName(leaf->text), realOf(*leaf));
            return m_variables[leaf->variable];
        }
        if (value.kind == HostKind::Variable || value.text == "floor")
            return integerOf(value.operands.front());
        const bool roundsUp = value.text == "ceil";
        if (roundsUp && value.operands.front().text != "ratio")
            return integerOf(value.operands.front());
        std::vector<Polynomial> operands;
        for (const HostValue& operand : (roundsUp ? value.operands.front() : value).operands) {
            std::optional<Polynomial> each = integerOf(operand);
            if (!each)
                return std::nullopt;
            operands.push_back(std::move(*each));
        }
        if (roundsUp)
            return ceilOf(operands.front(), operands.back());
        return value.text == "," ? operands.back() : operate(value.text == "ratio" ? "/" : value.text, operands);
    }

    const Subject& m_subject;
    const Approach& m_approach;
    Sketch& m_sketch;
    const SurveyedLaunch* m_launch;
    std::map<std::uint32_t, Polynomial> m_variables;
    std::function<Polynomial(const HostValue&)> m_pin; ///< If set, it says what a new variable becomes.
};

} // namespace

Atom atomOfParameter(const Subject& subject, std::size_t position) {
    const Syntax* syntax = subject.source.syntax.get();
    return {.kind = Atom::Kind::Name,
            .name = syntax ? syntax->instances[syntax->kernels.front()].parameters[position] : position};
}

HostShape listInputs(const Subject& subject, const Approach& approach, Sketch& sketch) {
    return InputLister(subject, approach, sketch).list();
}

} // namespace leeway::draft
