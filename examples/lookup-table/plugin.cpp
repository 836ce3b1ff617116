#include "lookup_table.h"
#include "percentile.h"

LEEWAY_PLUGIN(contents) {
    contents.techniques.push_back(lookup::makeLookupTable());
    contents.metrics.push_back(lookup::makePercentile());
}
