package tune

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/trace/trace/analyze"
	"github.com/trace/trace/internal/formula"
	"github.com/trace/trace/internal/glossary"
	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/internal/nearest"
)

const defaultMetric = "mean_bounded_slowdown"

// usualMeasures are reported whatever the goal.
var usualMeasures = []string{defaultMetric, "mean_wait", "max_wait"}

// summaryMeasures are the columns of a replay's summary that a goal may name, beside any percentile.
var summaryMeasures = []string{
	defaultMetric, "mean_wait", "mean_response", "max_wait", "median_wait", "p95_wait", "p99_wait", "p95_bounded_slowdown",
	"makespan", "final_backlog", "net_utilization", "gross_utilization", "coallocated", "killed", "energy_kwh", "mean_lateness",
}

// measures are what one replay gave, by column. An unknown one is absent.
type measures map[string]float64

func (m measures) of(name string) float64 {
	if value, known := m[name]; known {
		return value
	}
	return math.NaN()
}

// A goal is a metric to improve, and requirements to meet.
type goal struct {
	metric   string
	tradeOff string   // what the front holds against the metric
	names    []string // all the measures that are kept, the metric first
	require  string   // as typed
	holds    func(comparison) bool
}

// A comparison is what the requirements read. With a handicap above 1, each of the policy's own measures
// counts as that many times worse than it is.
type comparison struct {
	own, baseline measures
	handicap      float64
}

// A formula's names have no dots, so baseline.max_wait is compiled as a name of the same length.
var ofBaseline = lazy.Regexp(`\bbaseline\.`)

const baselinePrefix = "baseline_"

func newGoal(metric, require string) (*goal, error) {
	metric = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(metric)), "-", "_")
	if !isMeasure(metric) {
		return nil, fmt.Errorf("--metric cannot be %q; %s", metric, nearest.Hint(metric, summaryMeasures))
	}
	if glossary.Better(metric) == 0 {
		return nil, fmt.Errorf("--metric cannot be %s, of which neither more nor less is plainly better; bound it with --require", metric)
	}
	g := &goal{metric: metric, names: []string{metric}, require: strings.TrimSpace(require), holds: func(comparison) bool { return true }}
	if g.require != "" {
		if err := g.compile(ofBaseline().ReplaceAllString(g.require, baselinePrefix)); err != nil {
			return nil, fmt.Errorf("--require: %s", strings.ReplaceAll(err.Error(), baselinePrefix, "baseline."))
		}
	}
	g.keep("max_wait")
	g.keep(usualMeasures...)
	g.tradeOff = g.names[1+slices.IndexFunc(g.names[1:], func(name string) bool { return glossary.Better(name) != 0 })]
	return g, nil
}

func isMeasure(name string) bool {
	_, isPercentile := analyze.PercentileUnit(name)
	return isPercentile || slices.Contains(summaryMeasures, name)
}

func (g *goal) keep(names ...string) {
	for _, name := range names {
		if !slices.Contains(g.names, name) {
			g.names = append(g.names, name)
		}
	}
}

func (g *goal) compile(condition string) (err error) {
	mentioned, _ := formula.Names(condition) // Condition reports the same mistakes
	for _, name := range mentioned {
		if name = strings.TrimPrefix(name, baselinePrefix); isMeasure(name) {
			g.keep(name)
		}
	}
	variables := map[string]formula.Variable[comparison]{}
	for _, name := range slices.Concat(summaryMeasures, g.names) {
		worse := -float64(glossary.Better(name))
		if worse == 0 {
			worse = 1
		}
		variables[name] = formula.Variable[comparison]{Number: func(c comparison) float64 { return c.own.of(name) * math.Pow(c.handicap, worse) }}
		variables[baselinePrefix+name] = formula.Variable[comparison]{Number: func(c comparison) float64 { return c.baseline.of(name) }}
	}
	g.holds, err = formula.Condition(condition, variables)
	return err
}

// checkKnown refuses a measure that the replays do not give, such as energy without a power model.
func (g *goal) checkKnown(m measures) error {
	for _, name := range g.names {
		if _, known := m[name]; !known {
			return fmt.Errorf("these replays do not give %s; they give %s", name, strings.Join(slices.Sorted(maps.Keys(m)), ", "))
		}
	}
	return nil
}

func (g *goal) isMet(own, baseline measures) bool { return g.holds(comparison{own, baseline, 1}) }

// shortfall returns the logarithm of the factor by which a policy's measures would all have to improve
// to meet the requirements. It is below 0 where they could be worse. That tells a search how near it is
// to meeting a condition of any form.
func (g *goal) shortfall(own, baseline measures) float64 {
	const furthest = 5.0
	meets, fails := 0.0, furthest // as logarithms of handicaps
	if !g.isMet(own, baseline) {
		meets, fails = -furthest, 0
	}
	for range 12 {
		if middle := (meets + fails) / 2; g.holds(comparison{own, baseline, math.Exp(middle)}) {
			meets = middle
		} else {
			fails = middle
		}
	}
	return -meets
}

// logRatio returns by how much a value of a measure is worse than another, as the logarithm of a factor.
func logRatio(name string, value, other float64) float64 {
	const nothing = 1e-6 // so that two waits of 0 are alike
	return -float64(glossary.Better(name)) * math.Log((max(value, 0)+nothing)/(max(other, 0)+nothing))
}

// A verdict is how a policy has done on one part of the log, against the baseline.
type verdict struct {
	comparable bool     // whether it has run the same jobs; if not, the rest is zero
	means      measures // over the slices, by their jobs
	excess     float64  // the logRatio of the metric
	shortfalls []float64
	meets      bool // in every slice
}

func (g *goal) judge(own, baseline *outcome) verdict {
	if own == nil || own.Rejected != baseline.Rejected {
		return verdict{}
	}
	v := verdict{comparable: true, means: own.means(), meets: true}
	v.excess = logRatio(g.metric, v.means.of(g.metric), baseline.means().of(g.metric))
	for i, slice := range own.Slices {
		v.shortfalls = append(v.shortfalls, g.shortfall(slice, baseline.Slices[i]))
		v.meets = v.meets && g.isMet(slice, baseline.Slices[i])
	}
	if math.IsNaN(v.excess) {
		return verdict{}
	}
	return v
}

// violation returns the mean by which the slices fall short of meeting the requirements with a margin.
func (v verdict) violation(margin float64) float64 {
	total := 0.0
	for _, shortfall := range v.shortfalls {
		total += max(0, shortfall+margin)
	}
	return total / float64(len(v.shortfalls))
}
