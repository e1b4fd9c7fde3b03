package guardian

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/espalier-bt/espalier/bridge/internal/live/logs"
	"github.com/espalier-bt/espalier/bridge/ros"
)

const (
	// pulseChecks is how many times the heartbeat must be seen still for a freeze.
	// Counting looks, not time, keeps a pause of the whole machine from tripping it.
	pulseChecks = 5
	idleTurn    = 500 * time.Millisecond
	// lingerTime bounds the cancelling after the executive has gone.
	lingerTime = 30 * time.Second
)

// Any program that can run a mission can so be its own guardian, with no set-up.
func init() {
	if text := os.Getenv(roleVariable); text != "" {
		// During init this goroutine is tied to its thread, which would cost a second wake-up each turn.
		code := make(chan int)
		go func() { code <- runProcess(text) }()
		os.Exit(<-code)
	}
}

func runProcess(text string) int {
	// Whoever signals a whole group or unit means the executive, whose exit ends us.
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE, syscall.SIGTSTP, syscall.SIGTTOU)
	log, endLog := logs.New(os.Stderr, zap.InfoLevel)
	defer endLog()
	log = log.Named("guardian")
	if err := guard(text, log); err != nil {
		log.Error(err.Error())
		return 1
	}
	return 0
}

// process is the guardian's own state.
type process struct {
	*stopper
	settings settings
	pulse    *pulse
	reports  *json.Encoder

	watched map[uuid.UUID]message
	// waiting are the watched goals that the executive may not send yet.
	waiting []message
	// taken are the watched goals that the guardian has had to stop.
	taken map[uuid.UUID]bool

	lastBeat    uint64
	stillChecks int
	nextCheck   time.Time
	// orphanedAt is when the executive went, or zero.
	orphanedAt time.Time
}

func guard(text string, log *zap.Logger) (err error) {
	p := &process{watched: map[uuid.UUID]message{}, taken: map[uuid.UUID]bool{}, reports: json.NewEncoder(os.NewFile(reportsFD, "reports"))}
	if err := json.Unmarshal([]byte(text), &p.settings); err != nil {
		return fmt.Errorf("%s is for Espalier's own use; unset it: %w", roleVariable, err)
	}
	if p.pulse, _, err = mapPulse(os.NewFile(pulseFD, "pulse")); err != nil {
		return err
	}
	config := ros.Config{Config: p.settings.Node, Log: log}
	// The underscore hides the node from ros2 node list.
	config.Name = "_" + config.Name + "_guardian"
	node, err := ros.Open(config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, node.Close()) }()
	p.stopper = newStopper(node, log, func(goal uuid.UUID) { p.report(verbStopped, goal) })
	go p.readOrders()

	for p.orphanedAt.IsZero() || p.hasWork() && time.Since(p.orphanedAt) < lingerTime {
		wait := min(idleTurn, p.untilDue())
		if len(p.watched) > 0 {
			wait = min(wait, time.Until(p.nextCheck))
		}
		if err := node.Spin(wait); err != nil {
			return err
		}
		p.pulse.guardian.Add(1)
		p.checkPulse()
		p.step()
		p.release()
	}
	if !p.tracker.Settled() {
		return errors.New("giving up on goals that have not stopped; they stay in the journal, and the robot may still be moving")
	}
	return nil
}

// hasWork also counts this run's goals that only seem to have ended: a slow
// server may yet accept one, and a frozen server may thaw.
func (p *process) hasWork() bool {
	for id := range p.taken {
		if _, tracked := p.numbers[id]; tracked {
			return true
		}
	}
	return !p.tracker.Settled()
}

func (p *process) readOrders() {
	orders := json.NewDecoder(os.NewFile(ordersFD, "orders"))
	for {
		var order message
		if orders.Decode(&order) != nil {
			p.node.Post(func() {
				p.orphanedAt = time.Now()
				p.stopAll("the executive has gone")
			})
			return
		}
		p.node.Post(func() { p.obey(order) })
	}
}

func (p *process) obey(order message) {
	switch order.Verb {
	case verbMatch:
		p.match(order.Action)
	case verbWatch:
		p.match(order.Action)
		p.watched[order.Goal], p.waiting = order, append(p.waiting, order)
	case verbStop:
		p.stop(order.Goal, order.Action, "an earlier run left it")
	case verbForget:
		delete(p.watched, order.Goal)
		delete(p.taken, order.Goal)
	}
}

// release lets the executive send each goal that can now be cancelled, once older goals are out of its way.
func (p *process) release() {
	waiting := p.waiting[:0]
	for _, goal := range p.waiting {
		switch _, wanted := p.watched[goal.Goal]; {
		case !wanted:
		case p.canCancel(goal.Action) && p.clearFor(goal.Exclusive):
			p.report(verbWatching, goal.Goal)
		default:
			waiting = append(waiting, goal)
		}
	}
	p.waiting = waiting
}

func (p *process) checkPulse() {
	if time.Now().Before(p.nextCheck) {
		return
	}
	p.nextCheck = time.Now().Add(p.settings.FreezeTimeout / pulseChecks)
	if beat := p.pulse.executive.Load(); beat != p.lastBeat || len(p.watched) == 0 {
		p.lastBeat, p.stillChecks = beat, 0
	} else if p.stillChecks++; p.stillChecks >= pulseChecks {
		// Counted first, so that the executive cannot see a goal end and not know why.
		p.pulse.trips.Add(1)
		p.stopAll(fmt.Sprintf("the executive has not turned for %v", p.settings.FreezeTimeout))
	}
}

func (p *process) stopAll(why string) {
	for _, goal := range p.watched {
		p.stop(goal.Goal, goal.Action, why)
		p.taken[goal.Goal] = true
	}
	clear(p.watched)
}

func (p *process) report(v verb, goal uuid.UUID) {
	// If the executive has gone, the end of its orders says so.
	_ = p.reports.Encode(message{Verb: v, Goal: goal})
}
