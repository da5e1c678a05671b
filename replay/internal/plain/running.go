package plain

import "github.com/trace/trace/replay/schedule"

// Running lists the processors that running jobs hold, by their estimated end. The earliest is last,
// since it is the likeliest to leave.
type Running []release

// A release is what all jobs with one estimated end hold.
type release struct {
	at    schedule.Time
	procs int32
}

// locate returns where an end is or belongs.
func (r Running) locate(at schedule.Time) (i int) {
	for n := len(r); n > 1; n -= n / 2 { // a binary search with no branch to mispredict
		i += n / 2 & int((at-r[i+n/2-1].at)>>63)
	}
	if i < len(r) && r[i].at > at {
		i++
	}
	return i
}

// Add lists a job that has started.
func (r *Running) Add(at schedule.Time, procs int32) {
	all := *r
	i := all.locate(at)
	if i < len(all) && all[i].at == at {
		all[i].procs += procs
		return
	}
	all = append(all, release{})
	copy(all[i+1:], all[i:])
	all[i], *r = release{at, procs}, all
}

// Remove drops a job that has ended.
func (r *Running) Remove(at schedule.Time, procs int32) {
	all := *r
	i := all.locate(at)
	all[i].procs -= procs
	if all[i].procs == 0 {
		copy(all[i:], all[i+1:])
		*r = all[:len(all)-1]
	}
}

// Shadow returns when some processors more than now will be idle, and how many are then left over.
func (r Running) Shadow(missing int32) (at schedule.Time, spare int32) {
	i := len(r)
	for missing > 0 {
		i--
		missing -= r[i].procs
	}
	return r[i].at, -missing
}
