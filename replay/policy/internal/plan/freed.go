package plan

import (
	"slices"

	"github.com/trace/trace/replay/schedule"
)

// freed holds what the jobs that have moved have left behind in a sole cluster, until a search could
// reach it. Each new step in a profile moves all those after it, so many are best made together.
type freed struct {
	changes []change // by time

	times []schedule.Time
	idle  []int32
}

type change struct {
	at    schedule.Time
	procs int32
}

func (f *freed) add(from, until schedule.Time, procs int32) {
	f.insert(change{from, procs})
	f.insert(change{until, -procs})
}

func (f *freed) anyBefore(t schedule.Time) bool { return len(f.changes) > 0 && f.changes[0].at < t }

func (f *freed) insert(c change) {
	i := len(f.changes)
	f.changes = append(f.changes, c)
	for ; i > 0 && f.changes[i-1].at > c.at; i-- {
		f.changes[i] = f.changes[i-1]
	}
	f.changes[i] = c
}

// giveTo makes the changes. It leaves like steps apart, since the next job to move usually begins
// where one has ended, and would split them again.
func (f *freed) giveTo(p *profile) {
	if len(f.changes) == 0 {
		return
	}
	first := p.stepAt(f.changes[0].at)
	times, idle := f.times[:0], f.idle[:0]
	times, idle = append(times, p.times[first]), append(idle, p.idle[first])
	next, added := first+1, int32(0)
	for _, c := range f.changes {
		for ; p.times[next] <= c.at; next++ {
			times, idle = append(times, p.times[next]), append(idle, p.idle[next]+added)
		}
		added += c.procs
		if last := len(times) - 1; times[last] == c.at {
			idle[last] += c.procs
		} else {
			times, idle = append(times, c.at), append(idle, idle[last]+c.procs)
		}
	}
	p.times, p.idle = slices.Replace(p.times, first, next, times...), slices.Replace(p.idle, first, next, idle...)
	*f = freed{changes: f.changes[:0], times: times, idle: idle}
}
