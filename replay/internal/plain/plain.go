// Package plain serves the commonest replay: jobs in order of arrival on one small cluster, with EASY
// backfilling or none. The engine runs that in one loop without a scheduler, which is twice as quick.
package plain

// MaxProcs is the size of the largest cluster. A [Queue] and a [Running] are flat lists that it keeps short.
const MaxProcs = 4096

// A Policy is all that the loop knows of one.
type Policy struct {
	Backfills bool
}

// A Scheduler says that it would do what the loop does, on a workload and a platform that are plain too.
type Scheduler interface {
	Plain() Policy
}
