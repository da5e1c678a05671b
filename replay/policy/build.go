package policy

import (
	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/internal/plain"
	"github.com/trace/trace/replay/policy/internal/active"
	"github.com/trace/trace/replay/policy/internal/batch"
	"github.com/trace/trace/replay/policy/internal/external"
	"github.com/trace/trace/replay/policy/internal/nodebatch"
	"github.com/trace/trace/replay/policy/internal/packing"
	"github.com/trace/trace/replay/policy/internal/planner"
	"github.com/trace/trace/replay/policy/internal/timeshare"
)

// NewScheduler returns the scheduler of one replay.
func (p Policy) NewScheduler(engine *replay.Engine) (replay.Scheduler, error) {
	c, err := p.resolve(engine.Platform())
	if err != nil {
		return nil, err
	}
	scheduler, err := c.build(engine)
	if made, isBatch := scheduler.(*batch.Scheduler); isBatch && c.hasPlainKeys() {
		return plainScheduler{made, plain.Policy{Backfills: c.batch.Backfill == "easy"}}, err
	}
	return scheduler, err
}

// build wires the parts that the keys have chosen. The order and the limits serve every family of
// schedulers, and the switch picks the family.
func (c *config) build(engine *replay.Engine) (replay.Scheduler, error) {
	if c.programDecidesAll() {
		return external.NewScheduler(engine, &c.program), nil
	}
	if c.planner != "" {
		return planner.New(engine, c.planner)
	}
	if c.sharesTime() {
		return timeshare.New(engine, c.timeshare.Config, c.batch.Place)
	}
	c.takeAllotmentOfSite()
	if err := c.preparePortfolio(); err != nil {
		return nil, err
	}
	jobs, err := active.New(engine, c.active, c.orderKind.New(engine, &c.order))
	if err != nil {
		return nil, err
	}
	c.addSecondOrders(engine, jobs)
	c.addPredictor(engine, jobs)
	switch {
	case c.family != "":
		return c.buildFamily(engine, jobs)
	case c.onMachines():
		return packing.New(engine, c.packing, jobs), nil
	case c.onNodes():
		return nodebatch.New(engine, c.nodesConfig(), jobs), nil
	default:
		return batch.New(engine, c.batch, jobs), nil
	}
}
