package tune

import (
	"cmp"
	"math"
	"slices"

	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/replay/schedule"
)

// Losses are logarithms of factors, so 0.01 is about 1% of the metric.
const (
	lossPerTerm      = 0.003
	lossPerViolation = 2
	// margin is by how much a policy should be within its requirements, since other jobs will differ.
	margin = 0.05
)

// Finalists are the best in training, and others from the front there.
const bestFinalists, frontFinalists = 20, 12

// rivals are the presets that the result is held against: those that need no settings of a site, and
// that stay quick on deep queues.
var rivals = []string{"easy", "easy++", "conservative:depth=100", "fpfs", "sjf", "slurm", "maui", "classes"}

// A candidate is a policy, with what is known of it so far.
type candidate struct {
	text string
	keys []schedule.Key // beside those of easy; nil for a preset
	on   [2]verdict     // in training and in choosing
}

var term = lazy.Regexp(`[\w.]+`)

// terms counts the names and numbers in the values of its keys.
func (c *candidate) terms() (count int) {
	for _, key := range c.keys {
		count += len(term().FindAllString(key.Value, -1))
	}
	return count
}

func (c *candidate) loss(on part) float64 {
	v := c.on[on]
	if !v.comparable {
		return math.Inf(1)
	}
	return v.excess + lossPerViolation*v.violation(margin) + lossPerTerm*float64(c.terms())
}

func (c *candidate) trainingLoss() float64 { return c.loss(training) }

// finalLoss goes by both parts. The middle one alone is a single period, with luck of its own.
func (c *candidate) finalLoss() float64 { return (c.loss(training) + c.loss(choosing)) / 2 }

// A choice is all that is settled before the last part is replayed.
type choice struct {
	tried     int
	finalists []*candidate
	tuned     *candidate // nil if none meets the requirements
	preset    *candidate // nil if none runs the same jobs as the baseline
}

func (t *tuner) choose(trained []*candidate) (*choice, error) {
	c := &choice{tried: len(trained), finalists: t.finalists(trained)}
	presets := make([]*candidate, len(rivals))
	for i, text := range rivals {
		presets[i] = &candidate{text: text}
	}
	if err := t.assess(slices.Concat(c.finalists, presets), choosing, bestFinalists+frontFinalists+len(rivals)); err != nil {
		return nil, err
	}
	meeting := func(c *candidate) bool { return c.on[choosing].meets }
	comparable := func(c *candidate) bool { return c.on[choosing].comparable }
	winning := func(c *candidate) bool { return meeting(c) && c.on[choosing].excess < 0 }
	c.tuned = cmp.Or(
		best(c.finalists, winning, (*candidate).finalLoss),
		best(c.finalists, meeting, func(c *candidate) float64 { return c.loss(choosing) }),
	)
	c.preset = cmp.Or(
		best(presets, meeting, func(c *candidate) float64 { return c.on[choosing].excess }),
		best(presets, comparable, func(c *candidate) float64 { return c.loss(choosing) }),
	)
	return c, nil
}

// best returns the first of the eligible candidates that has the lowest loss, or nil.
func best(candidates []*candidate, eligible func(*candidate) bool, loss func(*candidate) float64) (lowest *candidate) {
	for _, c := range candidates {
		if eligible(c) && (lowest == nil || loss(c) < loss(lowest)) {
			lowest = c
		}
	}
	return lowest
}

// finalists returns those of the trained candidates, which are in order of loss, that go on to the middle part.
func (t *tuner) finalists(trained []*candidate) []*candidate {
	trained = slices.DeleteFunc(slices.Clone(trained), func(c *candidate) bool { return !c.on[training].comparable })
	finalists := slices.Clone(trained[:min(len(trained), bestFinalists)])
	front := t.goal.front(trained, training)
	others := slices.DeleteFunc(slices.Clone(trained), func(c *candidate) bool { return len(c.keys) > 0 }) // plain EASY
	for i := range frontFinalists - 1 {
		if len(front) > 0 {
			others = append(others, front[i*(len(front)-1)/(frontFinalists-2)])
		}
	}
	for _, c := range others {
		if !slices.Contains(finalists, c) {
			finalists = append(finalists, c)
		}
	}
	return finalists
}

// front returns the candidates that no other beats on a part both in the metric and in what it is traded
// off against, from the best in the metric on. Of two that are alike it has the first.
func (g *goal) front(candidates []*candidate, on part) (front []*candidate) {
	cost := func(c *candidate) float64 { return logRatio(g.tradeOff, c.on[on].means.of(g.tradeOff), 1) }
	sorted := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return !c.on[on].comparable })
	slices.SortStableFunc(sorted, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(a.on[on].excess, b.on[on].excess), cmp.Compare(cost(a), cost(b)))
	})
	for _, c := range sorted {
		if len(front) == 0 || cost(c) < cost(front[len(front)-1]) {
			front = append(front, c)
		}
	}
	return front
}
