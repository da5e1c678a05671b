package replay

import (
	"fmt"

	"github.com/trace/trace/replay/schedule"
)

// work is what a job has left to do, in microseconds at full speed. Fractions are kept, so that
// rounding does not add up over many suspensions.
type work struct{ run, estimate float64 }

// progress is how a running job gets on.
type progress struct {
	since      schedule.Time // when its pace last changed
	left       work          // at that time
	stretch    float64       // from its placement: the cost of spanning, over the speed
	rate       float64       // from the scheduler
	pieceStart schedule.Time // when it started or its rate was last set

	cost schedule.Time // of its turn, which comes before any work
	cpu  int32         // from 1, or 0 unless it runs as a thread
}

// isPlain reports whether a job's start, end and placement say all about its run.
func (p *progress) isPlain() bool { return p.rate == 1 && p.cost == 0 && p.cpu == 0 }

// pace returns the time that a microsecond of work takes.
func (p *progress) pace() float64 { return p.stretch / p.rate }

// advance takes the work done up to now off what is left.
func (p *progress) advance(now schedule.Time) {
	if now < p.since { // its nodes are still booting, or it pays for its turn
		return
	}
	done := float64(now-p.since) / p.pace()
	p.since = now
	p.left = work{run: max(0, p.left.run-done), estimate: max(0, p.left.estimate-done)}
}

// beginProgress sets a job going that has just been given its placement.
func (e *Engine) beginProgress(job *Job) {
	job.progress = progress{since: e.now, left: job.left, stretch: 1, rate: 1, pieceStart: e.now}
	if len(job.placement) == 1 && e.speeds == nil && e.nodes == nil && job.lastPiece == noPiece { // the common case needs no rounding
		e.endIn(job, schedule.Time(job.left.run), job.estimate)
		return
	}
	job.progress.stretch = e.stretch(job, job.placement)
	if e.nodes != nil {
		job.progress.stretch *= e.nodes.switchFactor(e.nodes.hold(job).parts)
	}
	if e.stalled != nil && e.stall(job) {
		return
	}
	if e.fetches {
		e.chargeFetch(job)
	}
	if e.links != nil && schedule.Span(job.placement) > 1 {
		e.links.add(job)
	}
	e.projectEnd(job)
}

// SetRate makes a running job work at a multiple of its usual speed until it stops, as a lower
// clock frequency would. It holds the same resources, and its [Job.EstimatedEnd] moves.
func (e *Engine) SetRate(job *Job, rate float64) {
	switch {
	case !e.passing || !job.holdsResources():
		e.Fail(fmt.Errorf("it cannot set the rate of job %d: only that of a running job can be, and only in a pass", job.ID()))
	case e.isPinned(job):
		e.Fail(fmt.Errorf("it cannot set the rate of job %d, which is early or has a copy", job.ID()))
	case !(rate >= 1/maxFactor && rate <= maxFactor):
		e.Fail(fmt.Errorf("it sets the rate of job %d to %g, which is not between %g and %g", job.ID(), rate, 1/maxFactor, maxFactor))
	default:
		e.setRate(job, rate)
	}
}

func (e *Engine) setRate(job *Job, rate float64) {
	if rate == job.progress.rate || job.end <= e.now {
		return
	}
	if job.progress.pieceStart < e.now {
		e.pieces.add(job, e.now, schedule.Progress{Kept: true, Continues: true})
		job.progress.pieceStart = e.now
	}
	e.changePace(job, job.progress.stretch, rate)
}

func (e *Engine) changePace(job *Job, stretch, rate float64) {
	job.progress.advance(e.now)
	job.progress.stretch, job.progress.rate = stretch, rate
	e.projectEnd(job)
	e.endMoved()
}

// projectEnd sets a running job's ends to where its present pace leads.
func (e *Engine) projectEnd(job *Job) {
	left, pace := job.progress.left, job.progress.pace()
	booting := max(0, job.progress.since-e.now)
	e.endIn(job, booting+rounded(left.run*pace), booting+rounded(left.estimate*pace))
}

// endIn sets a running job's true and estimated end, counted from now.
func (e *Engine) endIn(job *Job, run, estimate schedule.Time) {
	if max(run, estimate) >= lastInstant-max(e.now, 0) {
		e.failTooLate(job.ID())
	}
	job.end, job.estimatedEnd = e.now+run, e.now+estimate
	if estimate < run && e.predictions != nil {
		e.predictions.watch(job)
	}
	e.ends.push(end{job.end, uint32(job.serial), job.slot})
}

func (e *Engine) failTooLate(job int64) {
	e.Fail(fmt.Errorf("job %d could end after %.0g s, the latest time that a replay can reach", job, lastInstant.Seconds()))
}
