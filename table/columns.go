package table

import (
	"math"
	"slices"
	"strings"

	"github.com/trace/trace/internal/glossary"
	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/internal/usage"
)

// chooseColumns returns the columns to show, with the changes from the baseline if there is one.
func (s *source) chooseColumns(rows []int, base *baseline) (keys, error) {
	p, all := s.Presentation, s.columnPointers()
	changes := map[*Column]*Column{}
	for _, c := range all.without(s.keys...) {
		if base != nil && c.isNumeric() && !strings.HasSuffix(c.Name, glossary.Interval) {
			changes[c] = s.change(c, base)
			all = append(all, changes[c])
		}
	}
	columns := s.columnPointers()
	switch {
	case len(p.Columns) > 0:
		named, err := findColumns(all, "column", p.Columns)
		if err != nil {
			return nil, err
		}
		columns = append(s.neededKeys(rows).without(named...), named...)
	case len(p.Across) > 0:
		return nil, usage.Errorf("a pivot needs the columns whose values go in its cells, such as mean_wait")
	case s.format.forPeople() && s.Name == "summary" && isAboutPolicies(s.Columns):
		columns = byMeasure(slices.DeleteFunc(columns, s.saysNothing))
	case s.format.forPeople() && s.isByClass():
		columns = byMeasure(slices.DeleteFunc(columns, isMinorPercentile))
	}
	if slices.ContainsFunc(columns, func(c *Column) bool { return s.Column(c.Name) == nil }) {
		return columns, nil // the changes that are wanted were named
	}
	return s.withChanges(columns, changes), nil
}

// neededKeys returns the keys that differ among some rows, and the policy in any case.
func (s *source) neededKeys(rows []int) keys {
	return slices.DeleteFunc(slices.Clone(s.keys), func(c *Column) bool { return c.Name != "policy" && len(keys{c}.groups(rows)) < 2 })
}

// withChanges puts a change after each measure that can be better or worse, or after every number if none can.
func (s *source) withChanges(columns keys, changes map[*Column]*Column) keys {
	isRanked := func(c *Column) bool { return s.better(c.Name) != 0 && !strings.HasSuffix(c.Name, glossary.Difference) }
	onlyRanked := slices.ContainsFunc(columns, isRanked)
	for _, c := range slices.Clone(columns) {
		if changes[c] != nil && (isRanked(c) || !onlyRanked) {
			after := max(slices.Index(columns, c), slices.Index(columns, s.Column(c.Name+glossary.Interval)))
			columns = slices.Insert(columns, after+1, changes[c])
		}
	}
	return columns
}

var percentileOf = lazy.Regexp(`^(?:median|p[0-9.]+)_(.+)$`)

// byMeasure puts each median and percentile after its mean.
func byMeasure(columns keys) keys {
	names := each(columns, func(c *Column) string { return c.Name })
	place := func(c *Column) int {
		if parts := percentileOf().FindStringSubmatch(c.Name); parts != nil && slices.Contains(names, "mean_"+parts[1]) {
			return slices.Index(names, "mean_"+parts[1])
		}
		return slices.Index(names, c.Name)
	}
	return slices.SortedStableFunc(slices.Values(columns), func(a, b *Column) int { return place(a) - place(b) })
}

// isByClass reports whether the table breaks a replay's delays down, as by size or by user.
func (s *source) isByClass() bool {
	return isAboutPolicies(s.Columns) && s.Column("job_fraction") != nil && slices.ContainsFunc(s.columnPointers(), isMinorPercentile)
}

// isMinorPercentile holds for those of other measures than the wait, which would double a long table.
func isMinorPercentile(c *Column) bool {
	return percentileOf().MatchString(c.Name) && !strings.HasSuffix(c.Name, "_wait")
}

func isAboutPolicies(columns []Column) bool { return len(columns) > 0 && columns[0].Name == "policy" }

var (
	// usualValues are what a replay's summary has in these columns when there is nothing to tell.
	usualValues = map[string]float64{
		"killed": 0, "rejected": 0, "excluded": 0, "coallocated": 0, "evictions": 0, "lost_work": 0,
		"rejected_work_fraction": 0, "final_backlog": 0, "saturated": 0, "comparable": 1,
	}
	// usualTwins are the columns that these then repeat.
	usualTwins = map[string]string{"completed": "jobs", "measured": "jobs", "net_utilization": "gross_utilization"}
)

func (s *source) saysNothing(c *Column) bool {
	if c.Kind == Text || s.Len() == 0 {
		return false
	}
	usual, hasUsual := usualValues[c.Name]
	isNews := func(x float64) bool { return !math.IsNaN(x) && (!hasUsual || x != usual) }
	return !slices.ContainsFunc(c.Numbers, isNews) || s.areEqual(c.Name, usualTwins[c.Name])
}

func (s *source) areEqual(one, other string) bool {
	a, b := s.Column(one), s.Column(other)
	return a != nil && b != nil && slices.Equal(a.Numbers, b.Numbers)
}
