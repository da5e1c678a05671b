// Package jobformula compiles formulas about a job, such as "estimate * procs". Orders and
// placements share the job's variables, and each adds its own.
package jobformula

import (
	"errors"
	"slices"

	"github.com/trace/trace/internal/formula"
	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay"
	"github.com/trace/trace/workload"
)

// An Input is what a formula is evaluated on: a job, and whatever its further variables read.
type Input[Context any] struct {
	Job     *replay.Job
	Context Context
}

// Variables are the names that a formula may use.
type Variables[Context any] map[string]formula.Variable[Input[Context]]

// Labels are the text columns that a formula may read.
var Labels = []workload.Column{workload.User, workload.Group, workload.Account, workload.Queue, workload.Partition, workload.QOS, workload.Site, workload.Name}

// JobVariables returns the variables that never change for a job.
func JobVariables[Context any](on platform.Platform) Variables[Context] {
	all := Variables[Context]{}
	all.Add("submit", func(in Input[Context]) float64 { return in.Job.Submit().Seconds() })
	all.Add("estimate", func(in Input[Context]) float64 { return in.Job.Estimate().Seconds() })
	all.Add("request", func(in Input[Context]) float64 { return in.Job.Request().Seconds() })
	all.Add("procs", func(in Input[Context]) float64 { return float64(in.Job.Size()) })
	all.Add("priority", func(in Input[Context]) float64 { return in.Job.Priority() })
	if len(on.Machines) > 0 {
		for name, resource := range map[string]int{"procs": platform.CPU, "memory": platform.Memory, "gpus": platform.GPU} {
			all.Add(name, func(in Input[Context]) float64 { return in.Job.Demand()[resource].Float() })
		}
	}
	for _, column := range Labels {
		all[column.String()] = formula.Variable[Input[Context]]{Text: func(in Input[Context]) string { return in.Job.Text(column) }}
	}
	return all
}

// Add defines a variable that is a number.
func (v Variables[Context]) Add(name string, read func(Input[Context]) float64) {
	v[name] = formula.Variable[Input[Context]]{Number: read}
}

// ErrNotAFormula is the error for a word with no variable's name, such as "sfj" or "fair-share".
// That is more likely a misspelt value than a formula.
var ErrNotAFormula = errors.New("it is not a formula")

var aWord = lazy.Regexp(`^[[:alpha:]]\w*(-[[:alpha:]]\w*)*$`)

func (v Variables[Context]) isFormula(text string) bool {
	if !aWord().MatchString(text) {
		return true
	}
	names, _ := formula.Names(text)
	for _, name := range names {
		if _, known := v[name]; !known {
			return false
		}
	}
	return len(names) > 0
}

// A Formula is ready to evaluate.
type Formula[Context any] struct {
	Text    string
	Value   func(Input[Context]) float64
	Names   []string          // of the variables in it
	Columns []workload.Column // those of the trace that it needs loaded
}

// Compile reads a formula of these variables.
func (v Variables[Context]) Compile(text string) (Formula[Context], error) {
	f := Formula[Context]{Text: text}
	if !v.isFormula(text) {
		return f, ErrNotAFormula
	}
	var err error
	f.Value, err = formula.Number(text, v)
	if err != nil {
		return f, err
	}
	f.Names, err = formula.Names(text)
	for _, name := range f.Names {
		if column, ok := workload.ColumnNamed(name); ok && (column == workload.Priority || slices.Contains(Labels, column)) {
			f.Columns = append(f.Columns, column)
		}
	}
	return f, err
}

// Mentions reports whether the formula has any of some variables in it.
func (f *Formula[Context]) Mentions(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(f.Names, name) })
}
