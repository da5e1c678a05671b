package queue

import (
	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/schedule"
	"github.com/trace/trace/workload"
)

// An Entry is a scheduler's own data on a job, from its arrival to its end.
type Entry struct {
	Job      *replay.Job
	SortKey  float64 // the lowest is first
	Arrival  int64   // its number among all arrivals, from 1
	Estimate schedule.Time
	CPUs     platform.Amount // its size, or on machines the CPU that it asks for
	Procs    float64         // CPUs as a number, for orders to compute with
	Size     int32
	Slot     int32 // the same as its job's
	Queue    int32 // which queue it is in, where there are several
	// Shape is the same for jobs that fit in the same idle resources, or else Unnumbered.
	Shape uint8

	leaf *node // where it is in a Ranked queue; nil if it is in none
	lane *lane

	// The rest is for backfilling. It is here so that one job's data is in one place in memory.

	Until    schedule.Time   // the estimated end of a running job, as last seen
	Parts    []schedule.Part // those of its reservation, on several clusters
	Passed   int             // how many later jobs have started before it
	Unsorted int             // its index among the running jobs that are not yet sorted by their end
}

// Unnumbered is the Shape of a job that tells nothing about whether another job fits.
const Unnumbered = 255

// Before reports whether e is ahead of other by sort key, and then by arrival.
func (e *Entry) Before(other *Entry) bool { return e.Place().Before(other.Place()) }

// A Place is a copy of what [Entry.Before] compares.
type Place struct {
	sortKey float64
	arrival int64
}

// Place returns where a job stands by its sort key.
func (e *Entry) Place() Place { return Place{e.SortKey, e.Arrival} }

// Before reports whether p is ahead of other.
func (p Place) Before(other Place) bool {
	return p.sortKey < other.sortKey || p.sortKey == other.sortKey && p.arrival < other.arrival
}

// User returns the label of the job's user, which is 0 if the trace records none.
func (e *Entry) User() int32 { return int32(e.Job.Label(workload.User)) }

// Entries holds the entry of each job that waits or runs, by its slot.
type Entries []*Entry

// Of returns the entry of a job that has been entered.
func (all *Entries) Of(job *replay.Job) *Entry { return (*all)[job.Slot()] }

// Enter returns the entry of a new job. It reuses that of the last job in the same slot.
func (all *Entries) Enter(job *replay.Job) *Entry {
	for job.Slot() >= len(*all) {
		fresh := make([]Entry, 64)
		for i := range fresh {
			fresh[i].Slot = int32(len(*all))
			*all = append(*all, &fresh[i])
		}
	}
	e, size := all.Of(job), job.Size()
	e.Job, e.Estimate = job, job.Estimate()
	e.Size, e.Procs, e.CPUs = int32(size), float64(size), platform.Amount(size)*platform.AmountOf(1)
	return e
}

// PerJob holds further data on each job that waits or runs. A new job finds what the last one in
// its slot has left.
type PerJob[T any] []T

// At returns a job's data.
func (p *PerJob[T]) At(e *Entry) *T {
	for int(e.Slot) >= len(*p) {
		var zero T
		*p = append(*p, zero)
	}
	return &(*p)[e.Slot]
}
