package queue

import (
	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/schedule"
)

// lanes is the queue of a moving order, and of any order under limits. It keeps a Ranked
// queue per lane and merges them through a heap, so a pass costs a rank per lane and not a sort.
type lanes struct {
	engine *replay.Engine
	order  Moving // zero if only the sort keys count
	limits *Limits

	byID    map[LaneID]*lane
	active  []*lane  // those that are not dormant
	dormant *dormant // nil unless the order only ages
	spare   []*lane
	count   int

	fronts  []front // a heap of the lanes that the cursor has not run through
	rewound bool    // fronts is yet to be filled
	moved   bool    // the top lane's cursor has moved on
	changed bool    // any front may be out of date

	// A lane's cursor runs ahead of the merged one. It may pass over the shapes that are ruled out until
	// the next start only as long as those have stayed ruled out.
	passesShapes bool
	passedShapes shapeSet
}

type lane struct {
	Ranked
	id      LaneID
	index   int // among the active
	dormant bool
	dormancy
}

// A front is the job under a lane's cursor.
type front struct {
	Standing
	lane *lane
}

func (f *front) before(other *front) bool { return f.Before(&other.Standing) }

func newLanes(engine *replay.Engine, order *Moving, limits *Limits) *lanes {
	q := &lanes{engine: engine, limits: limits, byID: map[LaneID]*lane{}}
	if order != nil {
		q.order = *order
	}
	if q.order.OnlyAges {
		q.dormant = &dormant{order: &q.order, ahead: 60 * schedule.Second}
	}
	return q
}

func (q *lanes) Len() int { return q.count }
func (q *lanes) Rewind()  { q.rewound = true }

func (q *lanes) Push(e *Entry) {
	var id LaneID
	if q.order.Lane != nil {
		id = q.order.Lane(e)
	}
	if q.limits != nil {
		id.class = q.limits.Class(e)
	}
	l := q.byID[id]
	if l == nil {
		if n := len(q.spare); n > 0 {
			l, q.spare = q.spare[n-1], q.spare[:n-1]
		} else {
			l = new(lane)
		}
		l.id, q.byID[id] = id, l
		q.activate(l)
	} else if l.dormant {
		q.dormant.remove(l)
		q.activate(l)
	}
	e.lane = l
	l.Push(e)
	q.count++
}

func (q *lanes) activate(l *lane) {
	l.index = len(q.active)
	q.active = append(q.active, l)
}

func (q *lanes) Remove(e *Entry) {
	l := e.lane
	l.Remove(e)
	q.count--
	if len(q.fronts) > 0 && q.fronts[0].Entry == e && !q.order.StartsRerank {
		q.moved = true
	} else {
		q.changed = true
	}
	if l.Len() > 0 {
		return
	}
	if l.dormant {
		q.dormant.remove(l)
	} else {
		last := q.active[len(q.active)-1]
		q.active[l.index], last.index = last, l.index
		q.active = q.active[:len(q.active)-1]
	}
	q.spare = append(q.spare, l)
	delete(q.byID, l.id)
}

func (q *lanes) Skip() {
	q.fronts[0].lane.Skip()
	q.moved = true
}

func (q *lanes) Peek(given *Bound) *Entry {
	b := *given
	if q.rewound {
		q.passesShapes, q.passedShapes = !q.order.StartsRerank, shapeSet{}
	}
	ranTooFar := !b.delaying.includes(&q.passedShapes)
	if ranTooFar || !q.passesShapes {
		q.passesShapes, b.delaying = false, shapeSet{}
	}
	q.passedShapes = b.delaying
	if ranTooFar && len(q.fronts) > 0 {
		q.comeBack(&b)
	}
	return q.peek(&b)
}

// comeBack moves the cursors of the lanes back to the merged one.
func (q *lanes) comeBack(b *Bound) {
	was, movedOn := q.fronts[0].Standing, q.moved
	q.rewound = true
	for q.peek(b) != nil && (q.fronts[0].Before(&was) || movedOn && q.fronts[0].Entry == was.Entry) {
		q.Skip()
	}
}

func (q *lanes) peek(b *Bound) *Entry {
	switch {
	case q.rewound:
		q.fronts = q.fronts[:0]
		if q.dormant != nil {
			q.rewindDormant()
		}
		for _, l := range q.active {
			l.Rewind()
			q.fronts = append(q.fronts, front{lane: l})
		}
		q.refresh(b, true)
	case q.changed:
		q.refresh(b, q.order.StartsRerank)
	case q.moved:
		q.advanceTop(b)
	}
	q.rewound, q.changed, q.moved = false, false, false
	if len(q.fronts) > 0 && q.seek(q.fronts[0].lane, b) != q.fronts[0].Entry { // the bound has tightened
		q.refresh(b, false)
	}
	if q.dormant != nil {
		q.openDormant(b)
	}
	if len(q.fronts) == 0 {
		return nil
	}
	return q.fronts[0].Entry
}

// seek moves a lane's cursor to its next job that is within b and that nothing holds back.
func (q *lanes) seek(l *lane, b *Bound) *Entry {
	if q.limits == nil && q.order.Allowance == nil {
		return l.Peek(b)
	}
	size := b.Size
	if q.limits != nil {
		b.Size = min(size, q.limits.Allowance(l.id.class))
	}
	e := l.peekIfAny(b)
	if e != nil && q.order.Allowance != nil {
		b.Size = min(b.Size, q.order.Allowance(e))
		if e.Size > b.Size {
			e = l.peekIfAny(b)
		}
	}
	b.Size = size
	return e
}

func (l *lane) peekIfAny(b *Bound) *Entry {
	if b.Size <= 0 {
		return nil
	}
	return l.Peek(b)
}

// update moves a front to its lane's next job within b, and reports whether there is one.
func (q *lanes) update(f *front, b *Bound, rerank bool) bool {
	e := q.seek(f.lane, b)
	if e != nil && q.order.Rank != nil && (rerank || e != f.Entry) {
		f.Rank = q.order.Rank(e, q.engine.Now())
	}
	f.Entry = e
	return e != nil
}

// refresh updates every front, and builds the heap again.
func (q *lanes) refresh(b *Bound, rerank bool) {
	kept := q.fronts[:0]
	for i := range q.fronts {
		if q.update(&q.fronts[i], b, rerank) {
			kept = append(kept, q.fronts[i])
		}
	}
	q.fronts = kept
	for i := len(kept)/2 - 1; i >= 0; i-- {
		q.sink(i)
	}
}

func (q *lanes) advanceTop(b *Bound) {
	if !q.update(&q.fronts[0], b, false) {
		last := len(q.fronts) - 1
		q.fronts[0], q.fronts = q.fronts[last], q.fronts[:last]
	}
	q.sink(0)
}

func (q *lanes) addFront(f front) {
	q.fronts = append(q.fronts, f)
	for i := len(q.fronts) - 1; i > 0 && f.before(&q.fronts[(i-1)/2]); i = (i - 1) / 2 {
		q.fronts[i], q.fronts[(i-1)/2] = q.fronts[(i-1)/2], f
	}
}

func (q *lanes) sink(i int) {
	heap := q.fronts
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(&heap[child]) {
			child++
		}
		if !heap[child].before(&heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
