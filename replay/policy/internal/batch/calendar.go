package batch

import (
	"fmt"

	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/policy/internal/place"
	"github.com/trace/trace/replay/policy/internal/queue"
	"github.com/trace/trace/replay/schedule"
)

// anOutage is the cause of a wait that is due to the calendar.
const anOutage = "an outage"

// idleFor returns the processors of the pool's clusters that a job may hold on a placement. There must
// be a calendar.
func (p *pool) idleFor(e *queue.Entry, placement []schedule.Part) []int32 {
	return p.calendar.IdleFor(p.engine.Estimate(e.Job, placement))[p.clusters.Base:][:len(p.clusters.Idle)]
}

// aroundOutages returns where a job goes in a layout so that it runs into no planned event, or nil.
// How long it runs depends on where, so the room narrows until it holds the placement that it yields.
func (p *pool) aroundOutages(e *queue.Entry, layout *place.Layout) []schedule.Part {
	p.room = append(p.room[:0], p.clusters.Idle...)
	for {
		placement := p.clusters.Place(e, layout, p.room)
		if placement == nil {
			return nil
		}
		idle := p.idleFor(e, placement)
		if p.holds(idle, placement) {
			return placement
		}
		for cluster := range p.room {
			p.room[cluster] = min(p.room[cluster], idle[cluster])
		}
	}
}

func (p *pool) holds(idle []int32, placement []schedule.Part) bool {
	var procs int32
	for i, part := range placement {
		if i > 0 && part.Cluster != placement[i-1].Cluster {
			procs = 0
		}
		procs += part.Procs
		if procs > idle[part.Cluster-p.clusters.Base] {
			return false
		}
	}
	return true
}

// onlyOutageStops reports whether a job that has no placement would have one but for a planned event.
func (p *pool) onlyOutageStops(e *queue.Entry) bool {
	return p.calendar != nil && p.calendar.NextPlanned() != schedule.Never && p.clusters.Fits(e, p.layouts(e), p.clusters.Idle)
}

// boundByOutage rules out the jobs that are too long to end before the next planned event, and too
// large to run through it.
func (p *pool) boundByOutage(b *queue.Bound) {
	next := p.calendar.NextPlanned()
	if next == schedule.Never {
		return
	}
	until := next - p.engine.Now()
	b.Estimate = longestWithin(until, p.engine.LeastStretch())
	b.Spare = place.Sum(p.calendar.IdleFor(until + 1)[p.clusters.Base:][:len(p.clusters.Idle)])
}

// calendarMatters reports whether capacity is known to change before a job that starts at a time may end.
func (p *pool) calendarMatters(e *queue.Entry, start schedule.Time) bool {
	steady := p.calendar.SteadyUntil()
	if start == schedule.Never || steady <= start {
		return true
	}
	// On several clusters the job's length is not known before its placement is.
	return steady != schedule.Never && (!p.clusters.Single || p.engine.Estimate(e.Job, []schedule.Part{{Cluster: p.clusters.Base, Procs: e.Size}}) > steady-start)
}

// calendarObstacle says why the calendar keeps a job that has no placement from starting, if it does.
func (p *pool) calendarObstacle(e *queue.Entry) (replay.Cause, bool) {
	if p.calendar == nil {
		return replay.Cause{}, false
	}
	if p.onlyOutageStops(e) {
		return replay.Cause{Kind: anOutage, Detail: "it fits, but might run into one that is planned"}, true
	}
	for _, up := range p.calendar.Outlook() {
		up = up[p.clusters.Base:][:len(p.clusters.Idle)]
		return replay.Cause{Kind: anOutage, Detail: fmt.Sprintf("it needs %d, and %d are up", e.Size, place.Sum(up))}, e.Size > place.Sum(up)
	}
	return replay.Cause{}, false
}
