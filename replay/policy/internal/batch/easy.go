package batch

import (
	"github.com/trace/trace/replay/policy/internal/place"
	"github.com/trace/trace/replay/policy/internal/queue"
	"github.com/trace/trace/replay/schedule"
)

// easy lets a job start early if that cannot delay the head of the queue (Lifka, 1995). The shadow
// is the time at which the head will fit, going by estimates.
type easy struct {
	leastStretch float64
	atShadow     []int32        // the processors that will be idle then
	delaying     []*queue.Entry // a job of each shape that would delay the head

	// planner gives the head its reservation when capacity is about to change, and ends alone do not say
	// when it will fit. It is nil without a calendar.
	planner *replanner
}

func newEASY(p *pool) *easy {
	s := &easy{leastStretch: p.engine.LeastStretch()}
	if p.calendar != nil {
		s.planner = &replanner{pool: p, config: &Config{Depth: 1}, plan: p.newPlan()}
	}
	return s
}

func (s *easy) backfill(d *dispatcher, head *queue.Entry) {
	b := d.passHead()
	e, placement := d.nextFitting(b)
	if e == nil {
		return
	}
	p := d.pool
	layouts := reservedLayouts(p, head)
	s.atShadow = append(s.atShadow[:0], p.clusters.Idle...)
	shadow := p.releases.FirstFit(head, layouts, s.atShadow)
	if s.planner != nil && (p.onlyOutageStops(head) || p.calendarMatters(head, shadow)) {
		queue.Head(d.queue)
		s.planner.backfill(d, head)
		return
	}
	untilShadow := shadow - p.engine.Now()
	b.Estimate, b.Spare = longestWithin(untilShadow, s.leastStretch), place.Sum(s.atShadow)-head.Size
	s.delaying = s.delaying[:0]
	for ; e != nil; e, placement = d.nextFitting(b) {
		if p.engine.Estimate(e.Job, placement) > untilShadow {
			if s.delays(p, head, layouts, placement) {
				s.exclude(p, b, e)
				d.queue.Skip()
				continue
			}
			s.hold(p.clusters.Base, placement, 1)
			b.Spare -= e.Size
		}
		d.start(e, placement)
		b.Narrow(e)
		s.excludeAgain(p, b, head, layouts)
	}
}

// delays reports whether the head would not fit at the shadow beside a placement.
func (s *easy) delays(p *pool, head *queue.Entry, layouts []place.Layout, placement []schedule.Part) bool {
	s.hold(p.clusters.Base, placement, 1)
	fits := p.clusters.Fits(head, layouts, s.atShadow)
	s.hold(p.clusters.Base, placement, -1)
	return !fits
}

// exclude rules out the long jobs that would be placed like one that delays the head.
func (s *easy) exclude(p *pool, b *queue.Bound, e *queue.Entry) {
	if !p.clusters.Single && e.Shape != queue.Unnumbered && b.ExcludeDelaying(e) {
		s.delaying = append(s.delaying, e)
	}
}

// excludeAgain follows a start, after which jobs may be placed differently. The same shapes usually
// still delay the head, and the queue then need not go back for the jobs that it has passed over.
func (s *easy) excludeAgain(p *pool, b *queue.Bound, head *queue.Entry, layouts []place.Layout) {
	still := s.delaying[:0]
	for _, e := range s.delaying {
		if placement := p.placement(e); placement == nil || s.delays(p, head, layouts, placement) {
			b.ExcludeDelaying(e)
			still = append(still, e)
		}
	}
	s.delaying = still
}

// reservedLayouts returns the layouts that count for the head's shadow. A job that is split only if
// that pays may decline every split, so its shadow is when one cluster can hold it.
func reservedLayouts(p *pool, head *queue.Entry) []place.Layout {
	if p.splitsOnlyIfItPays(head) {
		return p.clusters.Shape(head).Layouts[:1]
	}
	return p.layouts(head)
}

// hold takes sign times a placement from what is idle at the shadow.
func (s *easy) hold(firstCluster int32, placement []schedule.Part, sign int32) {
	for _, part := range placement {
		s.atShadow[part.Cluster-firstCluster] -= sign * part.Procs
	}
}

// longestWithin returns an estimate above which no job ends within a time, however it is placed.
func longestWithin(t schedule.Time, leastStretch float64) schedule.Time {
	if leastStretch == 1 {
		return t
	}
	return schedule.Time(min(float64(t+1)/leastStretch*(1+1e-12)+1, 1<<62))
}
