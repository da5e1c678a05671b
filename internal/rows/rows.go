// Package rows reads a batch job by job, several times as quickly as [workload.Batch.Job], which looks
// up every column for every row.
package rows

import (
	"iter"

	"github.com/trace/trace/workload"
)

// A copied column goes to one field of the job.
type copied[Column, Field any] struct {
	from Column
	to   *Field
}

type (
	number  = copied[workload.Values[float64], workload.Optional[float64]]
	integer = copied[workload.Values[int64], workload.Optional[int64]]
	text    = copied[workload.Texts, string]
	list    = copied[workload.Lists, []int64]
)

type reader struct {
	job      workload.Job
	ids      workload.Values[int64]
	numbers  []number
	integers []integer
	texts    []text
	lists    []list
}

// Of yields the jobs of a batch, with only some columns. Each takes the place of the one before, and
// is not the caller's to change.
func Of(batch *workload.Batch, columns []workload.Column) iter.Seq[*workload.Job] {
	return func(yield func(*workload.Job) bool) {
		r := newReader(batch, columns)
		for row := range batch.Len() {
			r.read(row)
			if !yield(&r.job) {
				return
			}
		}
	}
}

func newReader(batch *workload.Batch, columns []workload.Column) *reader {
	r := &reader{ids: batch.Integers(workload.JobID)}
	for _, c := range columns {
		if c == workload.JobID || !batch.Has(c) {
			continue
		}
		switch c.Kind() {
		case workload.Number:
			r.numbers = append(r.numbers, number{batch.Numbers(c), r.job.Number(c)})
		case workload.Integer:
			r.integers = append(r.integers, integer{batch.Integers(c), r.job.Integer(c)})
		case workload.Text:
			r.texts = append(r.texts, text{batch.Texts(c), r.job.Text(c)})
		case workload.List:
			r.lists = append(r.lists, list{batch.Lists(c), r.job.List(c)})
		}
	}
	return r
}

func (r *reader) read(row int) {
	r.job.ID, _ = r.ids.At(row)
	for i := range r.numbers {
		c := &r.numbers[i]
		c.to.Value, c.to.Known = c.from.At(row)
	}
	for i := range r.integers {
		c := &r.integers[i]
		c.to.Value, c.to.Known = c.from.At(row)
	}
	for i := range r.texts {
		*r.texts[i].to = r.texts[i].from.At(row)
	}
	for i := range r.lists {
		*r.lists[i].to = r.lists[i].from.At(row)
	}
}
