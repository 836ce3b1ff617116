#include "views/common/wording.h"

#include "core/display/figure_words.h"

#include <QLocale>
#include <QRegularExpression>

#include <charconv>
#include <cstring>

namespace leeway::views {

namespace {

template <typename T>
QString shortest(T value) {
    std::array<char, 32> digits{};
    return QString::fromLatin1(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr - digits.data());
}

template <typename T>
QString shortestAt(const Array& array, std::uint64_t index) {
    T value{};
    std::memcpy(&value, array.data.bytes().data() + index * sizeof value, sizeof value);
    return shortest(value);
}

} // namespace

QString qs(std::string_view text) {
    return QString::fromUtf8(QByteArrayView(text));
}

QString pathText(const std::filesystem::path& path) {
    return qs(path.native());
}

QString escaped(const QString& text) {
    return text.toHtmlEscaped().replace('\n', "<br>");
}

QString plainTip(const QString& text) {
    return "<qt>" + escaped(text) + "</qt>";
}

QString withoutMnemonics(QString text) {
    return text.replace('&', "&&");
}

QString spreadsheetCell(const QString& text) {
    const QString cell = text.simplified();
    return !cell.isEmpty() && QString("=+-@\"").contains(cell.front()) ? '\'' + cell : cell;
}

QString sentence(std::string_view text) {
    QString result = qs(text).trimmed();
    if (result.isEmpty())
        return result;
    // A name keeps its case: `blur.cu has changed`.
    static const QRegularExpression plainWord("^(?!nvcc|ptxas)[a-z]+[ ,]");
    if (plainWord.match(result).hasMatch())
        result[0] = result[0].toUpper();
    return QString(".?!").contains(result.back()) ? result : result + '.';
}

QString counted(std::uint64_t count, const QString& noun) {
    return QLocale(QLocale::English).toString(qulonglong{count}) + ' ' + noun + (count == 1 ? "" : "s");
}

QString numberText(double value, int digits) {
    return qs(words::number(value, digits));
}

QString rawText(const Array& array, std::uint64_t index) {
    switch (array.type) {
    case ScalarType::F64: return shortestAt<double>(array, index);
    case ScalarType::I64: return shortestAt<std::int64_t>(array, index);
    case ScalarType::U64: return shortestAt<std::uint64_t>(array, index);
    default:
        return isFloat(array.type) ? shortest(static_cast<float>(array.at(index)))
                                   : shortest(static_cast<std::int64_t>(array.at(index)));
    }
}

QString percentText(double fraction) {
    return qs(words::percent(fraction));
}

QString occupancyText(const Occupancy& occupancy) {
    return percentText(occupancy.fraction);
}

QString timeText(double ms) {
    return qs(words::time(ms));
}

QString speedupText(double speedup) {
    return qs(words::speedup(speedup));
}

QString metricText(Metric metric, double value) {
    return qs(words::metric(metric, value));
}

QString errorText(const Figures& figures) {
    return qs(words::error(figures));
}

QString timeBasisOf(const Figures& figures) {
    return qs(nameOf(figures.time.basis));
}

QString errorBasisOf(const Figures& figures) {
    return qs(words::errorBasis(figures));
}

QString applyFlags(const Plan& plan) {
    QStringList flags;
    for (const std::string& choice : toStrings(plan))
        flags << "--apply " + shellWord(qs(choice));
    return flags.join(' ');
}

QString shellWord(const QString& word) {
    static const QRegularExpression safe(R"(^[\w@%+=:,./-]+\z)");
    return safe.match(word).hasMatch() ? word : '\'' + QString(word).replace('\'', R"('\'')") + '\'';
}

} // namespace leeway::views
