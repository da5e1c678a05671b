package schedule

import (
	"math"

	"github.com/trace/trace/platform"
)

// A Time is an instant since the trace's origin, or a length of time, in microseconds.
type Time int64

// Times of note.
const (
	Second  Time = 1_000_000
	Unknown Time = math.MinInt64 // null in files
	Never   Time = math.MaxInt64
)

// TimeOf returns the Time nearest to a number of seconds.
func TimeOf(seconds float64) Time { return Time(math.Round(seconds * float64(Second))) }

// Seconds returns t in seconds.
func (t Time) Seconds() float64 { return float64(t) / float64(Second) }

// Jobs is a trace as admitted to a replay, by column and in input order, excluded jobs too. The
// schedules of one comparison share it. A column that the trace lacks or the replay did not load
// is empty, except for the first seven.
type Jobs struct {
	ID       []int64
	Submit   []Time   // after any scaling to a load; Unknown if the log has none
	RunTime  []Time   // before extension; the estimate, if the job is killed at it; or Unknown
	Estimate []Time   // before extension; Unknown if RunTime is
	Size     []int32  // processors, or 0 if unknown; on machines, 1
	Excluded []Reason // why no policy replays the job, or NoReason
	Marks    []Marks

	Components   Lists     // as recorded, zeros included
	Nodes        []int32   // 0 if unknown
	Home         []int32   // index of the home cluster
	RecordedWait []Time    // the log's own, or Unknown
	Eligible     []Time    // when a held job may first start; Unknown for any other
	Priority     []float64 // 0 if unknown
	Nice         []int8    // from -20 to 19; empty unless the jobs are the bursts of threads

	User, Group, Queue, Partition, Site, Account, QOS, Name Labels

	// These are for platforms of machines.
	Demand      []platform.Resources
	Attempt     []int32
	Constraints Labels // also for nodes

	// These are for platforms with a site.
	Memory                 []int64 // MiB that the whole job asked for, or 0
	GPUs                   []int32 // in all
	HetOffset              []int32 // of a part of a heterogeneous job, or NotHet
	Exclusive, Reservation Labels

	// RecordedSubmit is the trace's submit time where the replay decides Submit: a task of a workflow
	// is submitted as it becomes ready, and under feedback a job follows its user's earlier ones. Read it with [Jobs.TraceSubmit].
	RecordedSubmit []Time
	Tasks
}

// Len returns the number of jobs.
func (j *Jobs) Len() int { return len(j.ID) }

// NotHet is the [Jobs.HetOffset] of a job that is not heterogeneous.
const NotHet = -1

// Marks is a set of facts about a job that admission settles for all policies.
type Marks uint8

// The marks.
const (
	// Background jobs are censored runs: they hold processors, and stay out of the means.
	Background Marks = 1 << iota
	// InWindow jobs were submitted in the measured window, and are not part of the warm-up.
	InWindow
	// Overrun jobs are killed at their estimate.
	Overrun
	// Oversize jobs are larger than the whole platform, or than each of its machines, or its site could
	// never take them. They are no part of the offered load.
	Oversize
)

// Has reports whether m includes any of marks.
func (m Marks) Has(marks Marks) bool { return m&marks != 0 }

// Labels is a column of texts, each stored once. Code 0 is the unknown text, so Names[0] is "".
type Labels struct {
	Names []string
	Codes []int32 // empty if no job has a text
}

// Code returns the index in Names of a row's text.
func (l Labels) Code(row int) int32 {
	if len(l.Codes) == 0 {
		return 0
	}
	return l.Codes[row]
}

// At returns a row's text.
func (l Labels) At(row int) string {
	if len(l.Codes) == 0 {
		return ""
	}
	return l.Names[l.Codes[row]]
}

// Lists is a column of lists. Row i is Values[Offsets[i]:Offsets[i+1]].
type Lists struct {
	Offsets []int32 // empty if no job has a list
	Values  []int32
}

// At returns a row's list. The caller must not change it.
func (l Lists) At(row int) []int32 {
	if len(l.Offsets) == 0 {
		return nil
	}
	return l.Values[l.Offsets[row]:l.Offsets[row+1]]
}
