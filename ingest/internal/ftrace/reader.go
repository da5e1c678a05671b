package ftrace

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/workload"
)

// MaxBursts is the most in one trace. They are held until its end, at 64 bytes each.
const MaxBursts = 50_000_000

// ErrTooMany is the one fault of [Reader.Line] that spoils more than the line.
var ErrTooMany = fmt.Errorf("the trace has more than the limit of %d bursts; record a shorter time", MaxBursts)

// mostDisorder is how far, in microseconds, the clocks of two CPUs may put an event before the last.
const mostDisorder = 100_000

const unknown = -1

// A burst's times are microseconds since the first event.
type burst struct {
	thread            *thread
	previous          int32 // the thread's burst before it, or unknown
	name              int32
	woke, wait, sleep int64 // sleep is the time before it
	run               int64
	priority          int16
	started, ended    bool
	cutAtStart        bool
	onlyWaking        bool // its sched_wakeup may yet come
}

type thread struct {
	label   string
	last    int32 // its latest burst, or unknown
	open    bool  // that burst has not ended
	cpu     int   // that it is running on, or unknown
	since   int64 // when it last got or left a CPU
	lives   int   // how many threads have had its pid
	hasGone bool
}

type cpu struct {
	firstEvent int64 // or unknown
	switched   bool
	running    *thread
}

// A Reader follows the threads through the lines of a trace.
type Reader struct {
	Events int64 // of switches and wake-ups

	threads map[int]*thread
	bursts  []burst
	cpus    []cpu
	stated  int // the CPUs, by the header
	names   []string
	codes   map[string]int32

	began       bool
	origin, now int64
	inOther     bool // the last event was not the scheduler's, and may go on over several lines

	switches, wakeups, gaps, lossNotices int
}

// NewReader returns a reader that has seen no line.
func NewReader() *Reader { return &Reader{threads: map[int]*thread{}, codes: map[string]int32{}} }

var (
	statedCPUs = lazy.Regexp(`(?:#P:|^cpus=|^# nrcpus online : )(\d{1,4})\b`)
	lossNotice = lazy.Regexp(`LOST \d+ EVENTS|EVENTS DROPPED|PERF_RECORD_LOST`)
)

// Line takes the next line. If it returns an error, it has counted the line as an event and changed nothing else.
func (r *Reader) Line(line string) error {
	e, isEvent := cutEvent(line)
	var err error
	if isEvent && !strings.HasPrefix(line, "#") {
		err = r.event(e)
	} else {
		err = r.otherLine(line)
	}
	if err != nil {
		r.Events++
	}
	return err
}

func (r *Reader) otherLine(line string) error {
	text := strings.TrimSpace(line)
	if match := statedCPUs().FindStringSubmatch(text); match != nil {
		r.stated, _ = strconv.Atoi(match[1])
	}
	switch {
	case text == "" || text[0] == '#':
	case lossNotice().MatchString(text):
		r.lossNotices++
	case strings.Contains(text, "sched_switch:"):
		return errors.New("the event has no CPU in brackets and time in seconds before it; print it without the latency format, and for perf script with the fields cpu and time")
	case r.began && !r.inOther && line[0] != '\t' && !strings.HasPrefix(text, "=>"): // those two begin the lines of a call stack
		return errors.New("the line is not an event")
	}
	return nil
}

func (r *Reader) event(e event) error {
	at, err := e.microseconds()
	switch {
	case err != nil:
		return err
	case e.cpu >= MaxCPUs:
		return fmt.Errorf("CPU %d is past the limit of %d", e.cpu, MaxCPUs)
	case r.began && at-r.origin < r.now-mostDisorder:
		return fmt.Errorf("the time goes back by %g s; give one recording, in order of time", float64(r.now-at+r.origin)/1e6)
	case len(r.bursts) >= MaxBursts:
		return ErrTooMany
	}
	switch e.name {
	case "sched_switch":
		previous, next, f, err := parseSwitch(e.fields)
		if err != nil {
			return err
		}
		r.advance(e.cpu, at, true)
		r.switchTo(e.cpu, previous, next, f)
	case "sched_wakeup", "sched_wakeup_new", "sched_waking":
		woken, rest, ok := cutTask(e.fields, wokenKeys)
		if !ok {
			return fmt.Errorf("%s does not give the thread's name, pid and priority", e.name)
		}
		r.advance(e.cpu, at, true)
		if !strings.HasPrefix(rest, "success=0") {
			r.wake(woken, e.name == "sched_waking")
		}
	default:
		r.advance(e.cpu, at, false)
		if e.name == "PERF_RECORD_LOST" {
			r.lossNotices++
		}
	}
	return nil
}

func (r *Reader) advance(onCPU int, at int64, counts bool) {
	if !r.began {
		r.began, r.origin = true, at
	}
	r.now, r.inOther = max(r.now, at-r.origin), !counts
	for len(r.cpus) <= onCPU {
		r.cpus = append(r.cpus, cpu{firstEvent: unknown})
	}
	if r.cpus[onCPU].firstEvent == unknown {
		r.cpus[onCPU].firstEvent = r.now
	}
	if counts {
		r.Events++
	}
}

// threadOf returns nil for the idle thread.
func (r *Reader) threadOf(t task) *thread {
	known := r.threads[t.pid]
	if t.pid == 0 || known != nil && !known.hasGone {
		return known
	}
	fresh := &thread{label: strconv.Itoa(t.pid), last: unknown, cpu: unknown, lives: 1}
	if known != nil {
		fresh.lives = known.lives + 1
		fresh.label += "." + strconv.Itoa(fresh.lives)
	}
	r.threads[t.pid] = fresh
	return fresh
}

// burstOf returns a thread's open burst. If it has none, one begins at the given time.
func (r *Reader) burstOf(th *thread, t task, woke int64) *burst {
	if !th.open {
		r.bursts = append(r.bursts, burst{thread: th, previous: th.last, woke: woke, wait: unknown, sleep: woke - th.since, name: unknown})
		th.last, th.open = int32(len(r.bursts)-1), true
	}
	b := &r.bursts[th.last]
	if !b.started { // later it may inherit a priority for a moment
		b.priority = int16(min(max(t.priority, -1), 139))
	}
	if b.name == unknown || r.names[b.name] != t.name {
		b.name = r.codeOf(t.name)
	}
	return b
}

func (r *Reader) codeOf(name string) int32 {
	code, known := r.codes[name]
	if !known {
		name = strings.Clone(name)
		code, r.names = int32(len(r.names)), append(r.names, name)
		r.codes[name] = code
	}
	return code
}

// wake begins a burst. The kernel logs sched_waking as it sets about waking a thread, and sched_wakeup
// once the thread is runnable; the second counts where there are both.
func (r *Reader) wake(t task, onlyWaking bool) {
	r.wakeups++
	th := r.threadOf(t)
	if th == nil || th.open && (onlyWaking || !r.bursts[th.last].onlyWaking) {
		return
	}
	b := r.burstOf(th, t, r.now)
	b.woke, b.sleep, b.wait, b.onlyWaking = r.now, r.now-th.since, 0, onlyWaking
}

func (r *Reader) switchTo(onCPU int, previous, next task, f fate) {
	r.switches++
	c, leaving := &r.cpus[onCPU], r.threadOf(previous)
	switch {
	case !c.switched && leaving != nil && leaving.cpu == unknown:
		r.ranFromTheStart(onCPU, leaving, previous)
	case c.running != leaving: // events are missing, so it is not known for how long either ran
		r.gaps++
		if c.running != nil {
			c.running.cpu = unknown
		}
	}
	c.switched, c.running = true, nil
	if leaving != nil {
		r.leave(onCPU, leaving, previous, f)
	}
	if th := r.threadOf(next); th != nil {
		r.enter(onCPU, th, next)
	}
}

// ranFromTheStart is for the thread that a CPU's first switch takes off it. It was there by the CPU's
// first event, and no earlier than it is known to have been elsewhere.
func (r *Reader) ranFromTheStart(onCPU int, th *thread, t task) {
	since := max(r.cpus[onCPU].firstEvent, th.since)
	b := r.burstOf(th, t, since)
	if !b.started { // a wake-up before now found it running
		b.woke, b.sleep, b.wait, b.started, b.cutAtStart, b.onlyWaking = since, since-th.since, unknown, true, true, false
	}
	th.cpu, th.since = onCPU, since
}

func (r *Reader) leave(onCPU int, th *thread, t task, f fate) {
	if th.open || f == preempted {
		b := r.burstOf(th, t, r.now)
		if th.cpu == onCPU {
			b.run += r.now - th.since
		}
		b.ended, b.onlyWaking = f != preempted, false
	}
	if th.cpu != unknown {
		r.cpus[th.cpu].running = nil
	}
	th.cpu, th.since, th.open, th.hasGone = unknown, r.now, f == preempted, f == exits
}

func (r *Reader) enter(onCPU int, th *thread, t task) {
	if th.cpu != unknown {
		r.gaps++
		r.cpus[th.cpu].running = nil
	}
	b := r.burstOf(th, t, r.now)
	if !b.started && b.wait != unknown {
		b.wait = r.now - b.woke
	}
	b.started, b.onlyWaking = true, false
	th.cpu, th.since, r.cpus[onCPU].running = onCPU, r.now, th
}

// CPUs returns the size of the machine.
func (r *Reader) CPUs() int { return max(r.stated, len(r.cpus)) }

// Switches returns how many sched_switch events there have been.
func (r *Reader) Switches() int { return r.switches }

// Jobs passes on the bursts in the order they began, once all lines have been read.
func (r *Reader) Jobs(emit func(*workload.Job) error) error {
	for i := range r.bursts {
		job := r.job(i)
		if err := emit(&job); err != nil {
			return err
		}
	}
	return nil
}

const (
	niceZero    = 120
	leastNormal = 100 // below this, priorities are real-time
)

func (r *Reader) job(i int) workload.Job {
	b := &r.bursts[i]
	seconds := func(microseconds int64) workload.Optional[float64] {
		return workload.Known(float64(microseconds) / 1e6)
	}
	job := workload.Job{
		ID: int64(i + 1), Workflow: b.thread.label, Name: r.names[b.name], Submit: seconds(b.woke), Procs: workload.Known(1.0),
		Nice: workload.Known(int64(max(b.priority, leastNormal) - niceZero)), Status: workload.StatusCompleted,
	}
	if b.priority < leastNormal {
		job.Queue = "realtime"
	}
	if b.previous != unknown {
		job.DependsOn, job.ThinkTime = []int64{int64(b.previous) + 1}, seconds(max(0, b.sleep))
	}
	run := b.run
	if !b.ended && b.thread.cpu != unknown {
		run += r.now - b.thread.since
	}
	job.RunTime = seconds(run)
	if b.started && b.wait != unknown {
		job.Wait = seconds(b.wait)
	}
	switch {
	case !b.started && !b.ended:
		job.Status, job.RunTime = workload.StatusPending, workload.Optional[float64]{}
	case !b.ended && b.cutAtStart:
		job.Status, job.Censored = workload.StatusRunning, workload.CensoredBoth
	case !b.ended:
		job.Status, job.Censored = workload.StatusRunning, workload.CensoredEnd
	case b.cutAtStart || !b.started:
		job.Censored = workload.CensoredStart
	}
	return job
}

// Warnings returns what a user must know of the bursts.
func (r *Reader) Warnings() (warnings []string) {
	if r.lossNotices+r.gaps > 0 {
		warnings = append(warnings, fmt.Sprintf("events are missing (%d notices of loss, %d switches that do not follow from the one before), so some bursts are too short; "+
			"record all CPUs and threads, with a larger buffer", r.lossNotices, r.gaps))
	}
	if r.wakeups == 0 {
		warnings = append(warnings, "there are no sched_wakeup events, so each burst arrives as it first ran, and its wait is unknown")
	}
	realTime := 0
	for i := range r.bursts {
		if r.bursts[i].priority < leastNormal {
			realTime++
		}
	}
	if realTime > 0 {
		warnings = append(warnings, fmt.Sprintf("%d bursts have a real-time priority; they are given nice -20, and the queue realtime", realTime))
	}
	return warnings
}
