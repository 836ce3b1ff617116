#include "views/code/cfg_panel.h"

#include "views/code/block_text.h"
#include "views/common/chip.h"
#include "views/common/glossary.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/performance/launch_text.h"
#include "views/state/results.h"
#include "views/state/selection.h"

#include <QBoxLayout>
#include <QGraphicsPathItem>
#include <QGraphicsView>
#include <QStyleOptionGraphicsItem>
#include <QWheelEvent>

#include <cmath>

namespace leeway::views {

namespace {

/// Graphviz cannot be stopped, and beyond this it takes minutes.
constexpr std::size_t mostBlocks = 2000;
constexpr int boxPadding = 7;

QFont instructionFont() {
    QFont font = codeFont();
    font.setPointSizeF(smallFont().pointSizeF());
    return font;
}

int textRowHeight() {
    return QFontMetrics(smallFont()).height() + 1;
}

int headingRows(const BlockText& text, bool hasCounts) {
    return 2 + static_cast<int>(text.functions.size()) + hasCounts;
}

QSizeF boxSize(const BlockText& text, bool hasCounts) {
    // With room for the longest counts, so that another launch needs no new layout.
    int width = std::max({QFontMetrics(bold(smallFont())).horizontalAdvance(text.title),
                          QFontMetrics(smallFont()).horizontalAdvance(text.summary),
                          QFontMetrics(smallFont()).horizontalAdvance(describeCost({88.8e6, 0.999}))});
    for (const QString& line : text.functions)
        width = std::max(width, QFontMetrics(smallFont()).horizontalAdvance(line));
    const int character = QFontMetrics(instructionFont()).horizontalAdvance("0000000000");
    for (const QString& instruction : text.instructions)
        width = std::max(width, static_cast<int>(instruction.size() * character / 10));
    return QSize(width + 2 * boxPadding + 4,
                 (static_cast<int>(text.instructions.size()) + headingRows(text, hasCounts)) * textRowHeight() + 14);
}

std::vector<GraphEdge> edgesOf(const KernelAnalysis& analysis, std::span<const HeldCode::Call> calls) {
    std::vector<GraphEdge> edges;
    for (int from = 0; from < std::ssize(analysis.blocks); ++from) {
        for (const int to : analysis.blocks[from].successors) {
            const auto closes = [&](const KernelAnalysis::Loop& loop) {
                return loop.header == to && std::ranges::count(loop.blocks, from) > 0;
            };
            const bool isCall = to != from + 1 && std::ranges::count(calls, analysis.blocks[from].end - 1,
                                                                     &HeldCode::Call::instruction) > 0;
            edges.push_back({from, to, std::ranges::any_of(analysis.loops, closes), isCall});
        }
    }
    return edges;
}

class GraphView : public QGraphicsView {
public:
    GraphView(QGraphicsScene* scene, std::function<void(QGraphicsItem*)> clicked)
        : QGraphicsView(scene), m_clicked(std::move(clicked)) {
        setFrameShape(QFrame::NoFrame);
        setRenderHint(QPainter::Antialiasing);
        setDragMode(ScrollHandDrag);
        setTransformationAnchor(AnchorUnderMouse);
    }

protected:
    void wheelEvent(QWheelEvent* event) override {
        if (!event->modifiers().testFlag(Qt::ControlModifier))
            return QGraphicsView::wheelEvent(event);
        zoomBy(std::pow(1.0015, event->angleDelta().y()));
    }
    void keyPressEvent(QKeyEvent* event) override {
        if (event->key() == Qt::Key_Plus || event->key() == Qt::Key_Equal || event->key() == Qt::Key_Minus)
            zoomBy(event->key() == Qt::Key_Minus ? 1 / 1.25 : 1.25);
        else
            QGraphicsView::keyPressEvent(event);
    }
    void mousePressEvent(QMouseEvent* event) override {
        m_pressed = event->pos();
        QGraphicsView::mousePressEvent(event);
    }
    void mouseReleaseEvent(QMouseEvent* event) override {
        QGraphicsView::mouseReleaseEvent(event);
        if ((event->pos() - m_pressed).manhattanLength() < 4)
            m_clicked(itemAt(event->pos()));
    }

private:
    void zoomBy(double factor) {
        const double zoom = std::clamp(transform().m11() * factor, 0.005, 3.0);
        scale(zoom / transform().m11(), zoom / transform().m11());
    }

    std::function<void(QGraphicsItem*)> m_clicked;
    QPoint m_pressed;
};

} // namespace

class CfgPanel::BlockItem : public QGraphicsRectItem {
public:
    BlockItem(const QRectF& box, BlockText text, int loopDepth, bool hasCounts)
        : QGraphicsRectItem(box), m_text(std::move(text)), m_loopDepth(loopDepth), m_hasCounts(hasCounts) {
        setPen(QPen(Qt::black, 3));
    }

    [[nodiscard]] const BlockText& text() const { return m_text; }
    [[nodiscard]] bool isLit() const { return m_lit; }
    void setLit(bool lit) {
        m_lit = lit;
        update();
    }

    [[nodiscard]] QString counts() const { return m_cost ? describeCost(*m_cost) : ""; }
    void setCost(std::optional<BlockCost> cost) {
        m_cost = cost;
        update();
    }

    void paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) override {
        const Colours c = colours();
        const QColor tint = m_loopDepth > 0 ? blend(c.base, c.loop, std::min(0.08 + 0.1 * m_loopDepth, 0.45)) : c.grid;
        const QColor edge = m_lit ? c.selected : m_loopDepth > 0 ? c.loop : blend(c.base, c.text, 0.4);
        if (QStyleOptionGraphicsItem::levelOfDetailFromTransform(painter->worldTransform()) < 0.3) {
            painter->fillRect(rect(), blend(tint, edge, 0.6));
            return;
        }
        const int row = textRowHeight();
        const int heading = headingRows(m_text, m_hasCounts) * row;
        painter->fillRect(rect(), m_lit ? c.selectedFill : c.base);
        painter->fillRect(QRectF(rect().topLeft(), QSizeF(rect().width(), heading + 6)), tint);
        if (m_cost)
            painter->fillRect(QRectF(rect().left(), rect().top() + heading + 4, rect().width() * m_cost->timeShare, 4),
                              c.variant);
        painter->setPen(QPen(edge, m_lit ? 2 : 1));
        painter->drawRoundedRect(rect(), 2, 2);

        QRectF line(rect().left() + boxPadding, rect().top() + 3, rect().width() - boxPadding, row);
        const auto write = [&](const QString& text, const QFont& font, const QColor& colour) {
            painter->setFont(font);
            painter->setPen(colour);
            painter->drawText(line, Qt::AlignVCenter, text);
            line.translate(0, row);
        };
        write(m_text.title, bold(smallFont()), c.text);
        write(m_text.summary, smallFont(), blend(c.dim, c.text, 0.4));
        for (const QString& functions : m_text.functions)
            write(functions, smallFont(), c.number);
        if (m_hasCounts)
            write(counts(), smallFont(), m_cost && m_cost->runs > 0 ? c.text : c.dim);
        line.translate(0, 6);
        for (const QString& instruction : m_text.instructions)
            write(instruction, instructionFont(), c.text);
    }

private:
    BlockText m_text;
    int m_loopDepth;
    bool m_hasCounts;
    std::optional<BlockCost> m_cost;
    bool m_lit = false;
};

CfgPanel::CfgPanel(Results& results, Selection& selection, HeldRegisters* held)
    : Panel("CFG", results), m_selection(selection), m_held(held), m_showPtx(new Chip("ptxGraph", "PTX", true)),
      m_scene(new QGraphicsScene(this)), m_caption(new TermLabel("CFGCaption")) {
    m_view = new GraphView(m_scene, [this](QGraphicsItem* item) {
        if (const auto block = std::ranges::find(m_blocks, item); block != m_blocks.end())
            select(m_analysis->blocks[block - m_blocks.begin()]);
    });
    m_view->setObjectName("cfgView");
    column().addWidget(m_view, 1);
    m_caption->setContentsMargins(8, 3, 8, 3);
    column().addWidget(m_caption);
    auto* whole = new Chip("fitGraph", "Fit", false);
    whole->setToolTip("Show the whole graph, or go back to reading size. Ctrl and the wheel zoom.");
    whole->setParent(m_view);
    whole->move(8, 8);
    connect(whole, &Chip::clicked, this, [this] { fit(m_view->transform().m11() >= 0.75); });
    m_showPtx->setToolTip("Show the PTX's graph, which has the runs and the time of each block");
    m_showPtx->setParent(m_view);
    m_showPtx->move(14 + whole->sizeHint().width(), 8);
    connect(m_showPtx, &Chip::clicked, this, &Panel::invalidate);
    connect(&selection, &Selection::changed, this, &Panel::invalidate);
    if (held)
        connect(held, &HeldRegisters::changed, this, &Panel::invalidate);
}

std::shared_ptr<const KernelAnalysis> CfgPanel::chooseCode() {
    if (!m_held)
        return results().analysis();
    m_registers = m_held->in(results().onSide());
    m_code = !m_registers ? nullptr : m_showPtx->isChecked() ? &m_registers->ptx : &m_registers->code();
    m_showPtx->setVisible(m_registers && m_registers->sass);
    return {m_registers, m_code ? &m_code->analysis : nullptr};
}

bool CfgPanel::refresh() {
    if (const auto analysis = chooseCode(); analysis != m_analysis) {
        m_analysis = analysis;
        m_thread.stop();
        m_layout.reset();
        m_blocks.clear();
        m_failed = false;
        if (m_analysis && m_analysis->blocks.size() <= mostBlocks)
            startLayout();
    }
    if (!m_analysis)
        return results().analysis() && emptyBecause(m_held->absence(results().onSide()));
    if (m_analysis->blocks.size() > mostBlocks)
        return emptyBecause(QString("This kernel has %1, and the graph shows at most %2.")
                                .arg(counted(m_analysis->blocks.size(), "block"), counted(mostBlocks, "block")));
    if (!m_layout)
        return emptyBecause(m_failed ? "Graphviz could not lay out this graph."
                                     : "Laying out " + counted(m_analysis->blocks.size(), "block") + "…");
    if (m_toFit || m_scene->backgroundBrush() != colours().base)
        buildScene();
    if (std::exchange(m_toFit, false))
        fit(false);
    showCosts();
    showSelection();
    return true;
}

void CfgPanel::startLayout() {
    m_edges = edgesOf(*m_analysis, showsSass() ? m_code->calls : std::span<const HeldCode::Call>());
    std::vector<QSizeF> sizes;
    sizes.reserve(m_analysis->blocks.size());
    for (int block = 0; block < std::ssize(m_analysis->blocks); ++block)
        sizes.push_back(boxSize(describeBlock(*m_analysis, m_code, block), !showsSass()));
    m_thread.start([this, sizes, edges = m_edges](const TaskThread::Context& context) {
        context.answer([this, layout = layOutGraph(sizes, edges)] {
            m_layout = layout;
            m_failed = !layout;
            m_toFit = true;
            invalidate();
        });
    });
}

void CfgPanel::buildScene() {
    const Colours c = colours();
    m_blocks.clear();
    m_scene->clear();
    m_scene->setBackgroundBrush(c.base);
    for (std::size_t edge = 0; edge < m_edges.size(); ++edge) {
        const auto& [path, tip, isStub] = m_layout->edges[edge];
        const QColor colour = m_edges[edge].back ? c.loop : m_edges[edge].isCall ? c.number : c.dim;
        m_scene->addPath(
            path, QPen(colour, m_edges[edge].back ? 2 : 1.2, m_edges[edge].isCall ? Qt::DashLine : Qt::SolidLine));
        const QPointF base = path.currentPosition();
        const QPointF across = QPointF(base.y() - tip.y(), tip.x() - base.x()) * 0.45;
        m_scene->addPolygon(QPolygonF({tip, base + across, base - across}), Qt::NoPen, colour);
        if (isStub) {
            QGraphicsSimpleTextItem* label =
                m_scene->addSimpleText(blockName(*m_analysis, m_edges[edge].to), smallFont());
            label->setBrush(colour);
            label->setPos(tip + QPointF(3, -label->boundingRect().height() / 2));
        }
    }
    for (int block = 0; block < std::ssize(m_analysis->blocks); ++block) {
        const std::optional<int> loop = m_analysis->blocks[block].loop;
        m_blocks.push_back(new BlockItem(m_layout->nodes[block], describeBlock(*m_analysis, m_code, block),
                                         loop ? m_analysis->loops[*loop].depth : 0, !showsSass()));
        m_scene->addItem(m_blocks.back());
    }
    m_scene->setSceneRect(m_scene->itemsBoundingRect().adjusted(-12, -12, 12, 12));
}

void CfgPanel::showCosts() {
    const LaunchPerformance* launch = showsSass() ? nullptr : results().launch();
    const std::vector<BlockCost> costs =
        launch ? CodeCosts(*results().onSide(), *launch).byBlock() : std::vector<BlockCost>();
    for (std::size_t index = 0; index < m_blocks.size(); ++index)
        m_blocks[index]->setCost(costs.empty() ? std::nullopt : std::optional(costs[index]));
    QString caption = term(showsSass() ? "SASS" : "PTX") + dimmed(", " + counted(m_blocks.size(), "block"));
    if (m_registers && !m_registers->sass)
        caption += dimmed(" (" + escaped(qs(m_registers->whyNoSass)) + ')');
    if (launch)
        caption +=
            dimmed(". ") + (costs.empty() ? otherCodeNote()
                                          : dimmed("Runs in one launch (") + term("emulated") + dimmed("), and ") +
                                                term("time share") + ' ' + modelledNote(results()));
    m_caption->setText(caption);
}

void CfgPanel::showSelection() {
    const QRectF visible = m_view->mapToScene(m_view->viewport()->rect()).boundingRect();
    BlockItem* first = nullptr;
    bool seen = false;
    for (std::size_t index = 0; index < m_blocks.size(); ++index) {
        const KernelAnalysis::Block& block = m_analysis->blocks[index];
        const bool lit =
            std::ranges::any_of(std::span(m_analysis->instructions).subspan(block.begin, block.end - block.begin),
                                [&](const auto& instruction) { return m_selection.current().covers(instruction); });
        m_blocks[index]->setLit(lit);
        first = first == nullptr && lit ? m_blocks[index] : first;
        seen = seen || (lit && visible.intersects(m_blocks[index]->rect()));
    }
    if (first && !seen)
        m_view->centerOn(first);
}

void CfgPanel::select(const KernelAnalysis::Block& block) {
    Selected selected;
    for (int index = block.begin; index < block.end; ++index) {
        const std::vector<Location>& source = m_analysis->instructions[index].source;
        if (!source.empty() && !selected.covers(source.back()))
            selected.lines.push_back(source.back());
    }
    m_selection.select(std::move(selected));
}

void CfgPanel::fit(bool whole) {
    const QRectF scene = m_scene->sceneRect();
    const double across = (m_view->width() - 20) / scene.width();
    const double zoom =
        whole ? std::min({across, m_view->height() / scene.height(), 1.0}) : std::clamp(across, 0.75, 1.0);
    m_view->setTransform(QTransform::fromScale(zoom, zoom));
    if (!m_blocks.empty())
        m_view->centerOn(m_blocks.front());
}

std::vector<int> CfgPanel::litBlocks() const {
    std::vector<int> lit;
    for (int block = 0; block < std::ssize(m_blocks); ++block)
        if (m_blocks[block]->isLit())
            lit.push_back(block);
    return lit;
}

QString CfgPanel::countsOf(int block) const {
    return m_blocks[block]->counts();
}

QStringList CfgPanel::functions() const {
    QStringList lines;
    for (const BlockItem* block : m_blocks)
        lines << block->text().functions;
    return lines;
}

QSize CfgPanel::pictureSize() const {
    return m_scene->sceneRect().size().toSize();
}

void CfgPanel::drawPicture(QPaintDevice& device) {
    QPainter painter(&device);
    painter.setRenderHint(QPainter::Antialiasing);
    m_scene->render(&painter, QRectF({}, pictureSize()));
}

} // namespace leeway::views
