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

	"github.com/espalier-bt/espalier/bridge/internal/live/guardian/state"
	"github.com/espalier-bt/espalier/bridge/internal/live/logs"
	"github.com/espalier-bt/espalier/bridge/internal/live/realtime"
	"github.com/espalier-bt/espalier/bridge/internal/transports/discovery"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
)

const (
	// idleTurn is the longest turn, so that the supervisor sees the guardian's own heartbeat.
	idleTurn = 500 * time.Millisecond
	// queuedReports is more than an executive can have asked for when it freezes and stops reading them.
	queuedReports = 1 << 14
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

// process drives a state.Guardian.
type process struct {
	node      *ros.Node
	log       *zap.Logger
	settings  settings
	heartbeat *sharedHeartbeat
	began     time.Time

	state      *state.Guardian
	stopper    *stopper
	publishers *publishers
	reports    chan *state.Message
	// goalNews says that the stopper has told the state something since its last Step.
	goalNews bool
	// goalReports came of that news. They follow that Step's, or the supervisor would take old news for the latest.
	goalReports []state.Message
}

func guard(text string, log *zap.Logger) (err error) {
	p := &process{log: log, began: time.Now(), reports: make(chan *state.Message, queuedReports)}
	if err := json.Unmarshal([]byte(text), &p.settings); err != nil {
		return fmt.Errorf("%s is for Espalier's own use; unset it: %w", roleVariable, err)
	}
	if p.heartbeat, err = mapHeartbeat(os.NewFile(heartbeatFD, "heartbeat")); err != nil {
		return err
	}
	if p.settings.Realtime {
		defer realtime.Start(realtime.GuardianPriority, log)()
	}
	config := ros.Config{Config: p.settings.Node, Log: log}
	// The underscore hides the node from ros2 node list.
	config.Name = "_" + config.Name + "_guardian"
	if p.node, err = ros.Open(config); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.node.Close()) }()
	timing := state.DefaultTiming(p.settings.FreezeTimeout)
	timing.DiscoveryLag = discovery.Lag(p.node.Transport())
	p.state = state.NewGuardian(timing)
	p.stopper = newStopper(p.node, log, stopperEvents{serverReady: p.state.ServerReady, goalIs: p.goalIs})
	p.publishers = &publishers{port: p.node.Transport(), log: log, byTopic: map[Topic]transport.Publisher{}}
	go p.readOrders()
	go p.writeReports()
	return p.run()
}

func (p *process) run() error {
	for {
		wait := p.turn()
		if done, allStopped := p.state.Done(); done && allStopped {
			return nil
		} else if done {
			return errors.New("giving up on goals that have not stopped; " +
				"they stay in the journal, and the robot may still be moving")
		}
		if err := p.node.Spin(wait); err != nil {
			return err
		}
	}
}

// turn steps the state, carries out its output, and gives the wait until the next turn.
func (p *process) turn() time.Duration {
	p.heartbeat.GuardianBeat()
	now := time.Since(p.began)
	poll := p.publishers.report(now, p.state)
	p.goalNews, p.goalReports = false, nil
	out := p.state.Step(now, p.heartbeat.Read())
	if out.Frozen {
		p.heartbeat.TakeOver()
	}
	for _, stream := range out.Stops {
		p.publishers.publish(stream.Topic, stream.Stop)
	}
	for _, stream := range out.Unheard {
		p.log.Warn(fmt.Sprintf("nobody subscribes to %s, so the stop of an earlier run's stream has not arrived: "+
			"a base that is out of reach stops only by its command timeout", stream.Name))
	}
	for _, taken := range out.Taken {
		if taken.Stream == nil {
			p.stopper.stop(taken.Entry, p.explain(taken.Cause))
		} else {
			p.log.Warn(fmt.Sprintf("stopping the stream on %s: %s", taken.Stream.Name, p.explain(taken.Cause)))
		}
	}
	p.stopper.step()
	for _, lock := range out.Locks {
		p.publishers.publish(lock, locked)
	}
	p.report(append(out.Reports, p.goalReports...))
	if p.goalNews {
		return 0
	}
	return min(idleTurn, poll, p.stopper.untilDue(), p.state.Deadline()-time.Since(p.began))
}

func (p *process) explain(cause state.Cause) string {
	switch cause {
	case state.Freeze:
		return fmt.Sprintf("the executive has not turned for %v", p.settings.FreezeTimeout)
	case state.Death:
		return "the executive has gone"
	default:
		return "an earlier run left it"
	}
}

func (p *process) goalIs(id uuid.UUID, now state.GoalState) {
	p.goalNews = true
	p.goalReports = append(p.goalReports, p.state.GoalIs(id, now)...)
}

func (p *process) readOrders() {
	orders := json.NewDecoder(os.NewFile(ordersFD, "orders"))
	for {
		var order state.Message
		if orders.Decode(&order) != nil {
			p.node.Post(p.state.OrdersEnded)
			return
		}
		p.node.Post(func() { p.obey(order) })
	}
}

// obey makes the endpoints that an order names, and passes it on.
func (p *process) obey(order state.Message) {
	switch {
	case order.Verb == state.AddLock:
		p.publishers.openLock(order.Lock.Topic)
	case order.Stream != nil:
		p.publishers.open(order.Stream.Topic)
	case order.Action != "":
		p.stopper.match(order.Action)
	}
	p.stopper.obey(order)
	p.state.Obey(order)
}

func (p *process) report(reports []state.Message) {
	for i := range reports {
		p.reports <- &reports[i]
	}
}

// writeReports keeps a frozen executive's full pipe from holding up the guardian.
func (p *process) writeReports() {
	pipe := json.NewEncoder(os.NewFile(reportsFD, "reports"))
	for report := range p.reports {
		// If the executive has gone, the end of its orders says so.
		_ = pipe.Encode(report)
	}
}
