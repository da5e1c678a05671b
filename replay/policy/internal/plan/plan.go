// Package plan tracks the future capacity of clusters.
//
// [Releases] lists when the running jobs will end, which is all that one reservation needs. A [Plan]
// holds any number of reservations. Both go by estimates.
package plan

import (
	"cmp"
	"errors"
	"slices"

	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/policy/internal/place"
	"github.com/trace/trace/replay/policy/internal/queue"
	"github.com/trace/trace/replay/schedule"
)

// maxPlanned keeps the end of a plan, plus one more job, from overflowing.
const maxPlanned schedule.Time = 1 << 61

var errPlanTooLong = errors.New("the waiting jobs' estimates add up to more than 70,000 years")

// A Plan finds and holds reservations on some clusters.
type Plan struct {
	profile
	engine       *replay.Engine
	clusters     *place.Clusters
	releases     *Releases
	gaps         gapBounds
	spare        Reservations
	freed        freed
	window       []int32
	leastStretch float64
	// tiers are the sets of clusters to try: all, and then only those above each speed, on which a
	// job may fit a gap that is too short for it on the others.
	tiers [][]bool

	// These are for a calendar.
	running  profile
	up       []int32
	draining bool
}

// A Slot is a time and a place for a job.
type Slot struct {
	At, Until schedule.Time
	Placement []schedule.Part // valid until the next search
}

// NoSlot is the result of a search that finds nothing.
var NoSlot = Slot{At: schedule.Never}

// New returns a plan in which what is idle now stays idle for ever.
func New(engine *replay.Engine, clusters *place.Clusters, releases *Releases) *Plan {
	speeds := make([]float64, len(clusters.Idle))
	for i := range speeds {
		speeds[i] = cmp.Or(engine.Platform().Clusters[int(clusters.Base)+i].Speed, 1)
	}
	made := &Plan{
		profile: profile{width: len(clusters.Idle), base: clusters.Base},
		engine:  engine, clusters: clusters, releases: releases, leastStretch: engine.LeastStretch(),
	}
	made.reset(schedule.Unknown, clusters.Idle)
	for _, least := range slices.Compact(slices.Sorted(slices.Values(speeds))) {
		tier := make([]bool, len(speeds))
		for i, speed := range speeds {
			tier[i] = speed >= least
		}
		made.tiers = append(made.tiers, tier)
	}
	return made
}

// Restart leaves only the running jobs in the plan, and what is known of the calendar.
func (p *Plan) Restart() {
	now := p.engine.Now()
	p.reset(now, p.clusters.Idle)
	for x := range p.releases.all() {
		last := p.steps() - 1
		if at := max(x.at, now+1); at > p.times[last] { // a job of zero length holds on for a microsecond
			p.times, p.idle = append(p.times[:last+1], at, schedule.Never), append(p.idle, p.step(last)...)
			last++
		}
		p.releases.credit(p.step(last), x, 1)
	}
	if calendar := p.engine.Calendar(); calendar != nil {
		p.followCalendar(calendar)
	}
}

// Length returns for how long a job is planned on a placement.
func (p *Plan) Length(e *queue.Entry, placement []schedule.Part) schedule.Time {
	return max(1, p.engine.Estimate(e.Job, placement))
}

// Earliest returns the first slot for a job that begins before a limit, or NoSlot.
func (p *Plan) Earliest(e *queue.Entry, limit schedule.Time) Slot {
	return p.earliestFrom(e, p.opening(e, 0, limit), limit)
}

// earliestFrom is Earliest, given the job's first opening.
func (p *Plan) earliestFrom(e *queue.Entry, i int, limit schedule.Time) Slot {
	for ; p.times[i] < limit; i = p.opening(e, i+1, limit) {
		if p.clusters.Single {
			placement := p.clusters.Whole(e)
			return Slot{p.times[i], p.times[i] + p.Length(e, placement), placement}
		}
		for _, tier := range p.tiers {
			if found := p.slotAt(e, i, tier); found.Placement != nil {
				return found
			}
		}
	}
	return NoSlot
}

// opening returns the first step from i on at which a job could begin if its placement were the
// quickest possible, or some step at or after a limit. That depends on its shape and estimate alone.
func (p *Plan) opening(e *queue.Entry, i int, limit schedule.Time) int {
	if p.clusters.Single {
		return p.firstGap(i, e.Size, p.Length(e, p.clusters.Whole(e)), limit, schedule.Never)
	}
	layout, length := &p.clusters.Shape(e).Layouts[0], e.Estimate
	if p.leastStretch != 1 {
		length = schedule.Time(min(float64(length)*p.leastStretch*(1-1e-12), float64(maxPlanned))) - 1
	}
	for p.times[i] < limit {
		if !p.clusters.LayoutFits(e, layout, p.step(i)) {
			i++
			continue
		}
		// Go back from the job's end, to find the last step that rules out a start at or before it.
		last := p.stepAt(p.times[i] + max(0, length-1))
		p.window = append(p.window[:0], p.step(last)...)
		for last >= i && p.clusters.LayoutFits(e, layout, p.window) {
			last = p.lowerBackwards(p.window, last, i)
		}
		if last < i {
			break
		}
		i = last + 1
	}
	return i
}

// slotAt places a job from step i on, by each cluster's least idle count while it would run. How
// long that is depends on the placement, so the window grows until it covers the one it yields.
func (p *Plan) slotAt(e *queue.Entry, i int, tier []bool) Slot {
	p.window = append(p.window[:0], p.step(i)...)
	for cluster, usable := range tier {
		if !usable {
			p.window[cluster] = 0
		}
	}
	for at, next := p.times[i], i+1; ; {
		placement := p.clusters.Place(e, &p.clusters.Shape(e).Layouts[0], p.window)
		if placement == nil {
			return NoSlot
		}
		until := at + p.Length(e, placement)
		if p.times[next] >= until {
			return Slot{at, until, placement}
		}
		next = p.least(p.window, next, until)
	}
}

// CopyFrom gives the plan the reservations of another on the same clusters.
func (p *Plan) CopyFrom(other *Plan) { p.copyFrom(&other.profile) }

// CopyBefore is CopyFrom for the time until t only. Both plans must begin at the same time.
func (p *Plan) CopyBefore(t schedule.Time, other *Plan) {
	steps, others := p.cut(t), other.cut(t)
	p.times = slices.Replace(p.times, 0, steps, other.times[:others]...)
	p.idle = slices.Replace(p.idle, 0, steps*p.width, other.idle[:others*p.width]...)
	p.join(others)
}

// Book takes a slot out of the profile.
func (p *Plan) Book(s Slot) {
	if s.Until > maxPlanned {
		p.engine.Fail(errPlanTooLong)
		return
	}
	p.Take(s.At, s.Until, s.Placement, 1)
}
