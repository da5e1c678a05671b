package batch

import (
	"fmt"
	"slices"

	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/policy/internal/active"
	"github.com/trace/trace/replay/policy/internal/queue"
	"github.com/trace/trace/replay/schedule"
)

// The kinds of [replay.Cause] that only this family has.
const (
	notYetSplit   = "waiting to run whole"
	queuePriority = "queue priority"
)

func (b *broker) why(e *queue.Entry) replay.Cause {
	cause := b.sites[e.Queue].queue.why(e)
	cause.Detail += ", in " + b.engine.Platform().ClusterName(int(e.Queue))
	return cause
}

func (l *local) why(e *queue.Entry) replay.Cause {
	if cause, held := l.pool.jobs.Held(e); held {
		return cause
	}
	if cause, held := l.pool.behindStarving(l.queues[e.Queue], e); held {
		return cause
	}
	if head := queue.Head(l.queues[e.Queue]); head != e {
		return active.Behind(head)
	}
	if cause, blocked := l.pool.obstacle(e); blocked {
		return cause
	}
	if !l.mayStart(l, int(e.Queue)) {
		return replay.Cause{Kind: queuePriority, Detail: "its queue may not start a job under queues=" + l.pool.config.Queues}
	}
	return replay.Cause{Kind: queuePriority, Detail: "its queue is disabled until a job ends"}
}

func (d *dispatcher) why(e *queue.Entry) replay.Cause {
	c := d.pool.config
	if cause, held := d.pool.jobs.Held(e); held {
		return cause
	}
	if cause, held := d.pool.behindStarving(d.queue, e); held {
		return cause
	}
	head := queue.Head(d.queue)
	if head != e && (d.backfiller == nil || c.Backfill == "fpfs" && head.Passed >= c.Jumps) {
		return active.Behind(head)
	}
	if cause, blocked := d.pool.obstacle(e); blocked {
		return cause
	}
	switch {
	case c.Tests > 0 && !d.isAmongFirst(e, c.Tests):
		return replay.Cause{Kind: active.BehindAnother, Detail: fmt.Sprintf("backfilling tests only the first %d, and job %d is at the head", c.Tests, head.Job.ID())}
	case c.Interval > 0 && d.pool.engine.Now()%c.Interval != 0:
		return replay.Cause{Kind: active.BackfillsLater, Detail: "it fits, and may be backfilled at the next tick"}
	case c.Backfill == "easy":
		return replay.Cause{Kind: active.AReservation, Detail: fmt.Sprintf("it fits, but could delay job %d", head.Job.ID())}
	case c.Backfill == "conservative":
		return replay.Cause{Kind: active.AReservation, Detail: fmt.Sprintf("it fits, but could delay job %d or one behind that", head.Job.ID())}
	}
	return active.Behind(head)
}

func (p *pool) behindStarving(q queue.Queue, e *queue.Entry) (replay.Cause, bool) {
	switch starved, started := queue.Starved(q); {
	case starved == nil || starved == e:
		return replay.Cause{}, false
	case started:
		if cause, blocked := p.obstacle(e); blocked {
			return cause, true
		}
		return replay.Cause{Kind: active.BehindAnother, Detail: fmt.Sprintf("job %d was starving, and its pass started no other", starved.Job.ID())}, true
	default:
		return replay.Cause{Kind: active.BehindAnother, Detail: fmt.Sprintf("job %d is starving, and no other may start", starved.Job.ID())}, true
	}
}

func (d *dispatcher) isAmongFirst(e *queue.Entry, n int) bool {
	for other := queue.Head(d.queue); other != nil && n > 0; other, n = d.queue.Peek(&queue.Everything), n-1 {
		if other == e {
			return true
		}
		d.queue.Skip()
	}
	return false
}

func (c *conservative) why(e *queue.Entry) replay.Cause {
	if cause, blocked := c.pool.obstacle(e); blocked {
		return cause
	}
	first, earliest := e, schedule.Never
	for r, jobs := range c.all() {
		if r.At <= earliest && slices.Contains(jobs, e) {
			first, earliest = e, r.At
		} else if r.At < earliest {
			first, earliest = jobs[0], r.At
		}
	}
	if first == e {
		return replay.Cause{Kind: active.AReservation, Detail: "it fits, but plans change only when a job ends"}
	}
	return replay.Cause{Kind: active.AReservation, Detail: fmt.Sprintf("it fits, but could delay job %d or one planned after that", first.Job.ID())}
}

// obstacle says why a job could not start now even if no other job were waiting.
func (p *pool) obstacle(e *queue.Entry) (replay.Cause, bool) {
	if p.placement(e) != nil {
		return replay.Cause{}, false
	}
	if cause, due := p.calendarObstacle(e); due {
		return cause, true
	}
	switch {
	case e.Size > p.idle():
		return replay.Cause{Kind: active.TooFew, Detail: fmt.Sprintf("it needs %d", e.Size)}, true
	case p.clusters.Fits(e, p.clusters.Shape(e).Layouts, p.clusters.Idle):
		return replay.Cause{Kind: notYetSplit, Detail: "it would fit if it were split"}, true
	}
	return replay.Cause{Kind: active.Fragmentation, Detail: fmt.Sprintf("enough processors for its %d are idle, but not where it can use them", e.Size)}, true
}
