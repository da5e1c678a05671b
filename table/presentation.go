package table

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/internal/usage"
)

// A Presentation says how to show tables. The zero value shows them as [Write] does.
//
// A table's keys are the columns that say what a row is, such as policy and load. Rows are compared
// with those that differ from them in one key only: the policy, unless the baseline is of another key.
// A row is named by a value of a key, as "easy", or with its column, as "load=0.5".
type Presentation struct {
	// These shape the first table only. JSON and CSV follow them too.

	Rows     []string // keep these, in this order. A row needs one of the values named for each column
	Columns  []string // keep these, in this order, after the keys. X_ci95 joins X, as in "812 ± 14"
	Across   []string // keys whose values go along the top, which makes a pivot
	Baseline string   // a row. Each measure X gains X_change, its change from that row in percent
	Keys     []string // if empty, as many of the first columns as tell the rows apart
	Caption  string   // in place of the title
	Label    string   // LaTeX's; if empty, "tab:" and the table's name

	// These hold for every table, in the formats for people. What names nothing in a table is
	// ignored, so that one set can serve a whole paper.

	Best       bool                    // mark the best of each measure, but never in a row that is saturated or not comparable
	Better     map[string]Direction    // by column; it is known for the measures of this module
	References []string                // values of a key that are only there to be compared with, and so are never the best
	Names      map[string]string       // what to call a column, or a value such as a policy
	Order      []string                // values of keys, in the order in which to show them
	Formats    map[string]NumberFormat // by column, or else by unit, such as "s"

	// Withheld are columns whose cells read "saturated" in a row that is, in place of a value and a mark.
	Withheld []string

	// Summary says which rows are saturated or not comparable, for tables that break it down and
	// lack those two columns themselves. If nil, it is the first table.
	Summary *Table
}

// A Direction says which values of a measure are the better ones.
type Direction string

// The directions.
const (
	Lower  Direction = "lower"
	Higher Direction = "higher"
)

var latexLabel = lazy.Regexp(`^[A-Za-z0-9:._/+-]*$`)

// Validate finds the mistakes that show without a table.
func (p Presentation) Validate() error {
	if !latexLabel().MatchString(p.Label) {
		return usage.Errorf("a label cannot be %q; use letters, digits and :._/+-", p.Label)
	}
	var wrong []string
	for column, direction := range p.Better {
		if direction != Lower && direction != Higher {
			wrong = append(wrong, fmt.Sprintf("%s=%s", column, direction))
		}
	}
	if len(wrong) > 0 {
		return usage.Errorf("what is better is lower or higher, and cannot be %s", slices.Min(wrong))
	}
	return nil
}

// Write prints tables as the function [Write] does, in this presentation. It prints nothing if the
// first table lacks a row or a column that is asked for.
func (p Presentation) Write(w io.Writer, format Format, tables ...*Table) error {
	if err := p.Validate(); err != nil {
		return err
	}
	views := make([]*view, len(tables))
	for i, t := range tables {
		var err error
		views[i], err = p.viewOf(t, format)
		if err != nil {
			return err
		}
		p.Rows, p.Columns, p.Across, p.Keys = nil, nil, nil, nil
		p.Baseline, p.Caption, p.Label = "", "", ""
		p.Summary = cmp.Or(p.Summary, t)
	}
	out := bufio.NewWriter(w) // keeps its first error for Flush
	if err := writeViews(out, format, views); err != nil {
		return err
	}
	return out.Flush()
}

// shapes reports whether the first table's rows or columns are to change.
func (p Presentation) shapes() bool {
	return len(p.Rows)+len(p.Columns)+len(p.Across) > 0 || p.Baseline != ""
}
