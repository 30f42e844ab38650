package store

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	workTopic      = "work"
	reconnectDelay = 500 * time.Millisecond
	probeInterval  = 15 * time.Second
)

// Watch wakes its reader, until ctx ends, whenever a job's desired state or a request may have changed.
// Wake-ups coalesce, and the channel is never closed.
func (s *Store) Watch(ctx context.Context) <-chan struct{} {
	return s.topics.subscribe(ctx, workTopic)
}

// await calls done now and whenever the job's worker reports something, until it says yes or fails.
func (s *Store) await(ctx context.Context, jobID string, done func() (bool, error)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	wake := s.topics.subscribe(ctx, jobID)
	for {
		if finished, err := done(); finished || err != nil {
			return err
		}
		select {
		case <-wake:
		case <-time.After(time.Second): // not every change notifies: a job can go without ever having had a lease
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// listen keeps the process's one LISTEN connection. An outage is reported by the queries that it fails.
func (s *Store) listen(ctx context.Context) {
	for ctx.Err() == nil {
		if conn, err := s.dial(ctx); err == nil {
			s.relay(ctx, conn)
			hangUp(conn)
		}
		select {
		case <-ctx.Done():
		case <-time.After(reconnectDelay):
		}
	}
}

// relay passes notifications on until the connection breaks.
func (s *Store) relay(ctx context.Context, conn *pgx.Conn) {
	if _, err := conn.Exec(ctx, `LISTEN tailrace`); err != nil {
		return
	}
	s.topics.wake(func(string) bool { return true }) // anything may have happened while nobody listened
	for {
		quiet, cancel := context.WithTimeout(ctx, probeInterval)
		notification, err := conn.WaitForNotification(quiet)
		cancel()
		if err == nil {
			s.topics.wake(func(topic string) bool { return topic == notification.Payload })
		} else if !errors.Is(err, context.DeadlineExceeded) || !answers(ctx, conn) {
			return
		}
	}
}

// answers finds out a connection whose peer vanished without closing it.
func answers(ctx context.Context, conn *pgx.Conn) bool {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	return conn.Ping(ctx) == nil
}

// dial opens a connection outside the pool, for state that lives as long as a session.
func (s *Store) dial(ctx context.Context) (*pgx.Conn, error) {
	return pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
}

func hangUp(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx) // the socket is closed either way
}

// topics maps each subscriber's channel to the topic that it waits for.
type topics struct{ subscribers sync.Map }

func (t *topics) subscribe(ctx context.Context, topic string) <-chan struct{} {
	wake := make(chan struct{}, 1)
	t.subscribers.Store(wake, topic)
	context.AfterFunc(ctx, func() { t.subscribers.Delete(wake) })
	return wake
}

func (t *topics) wake(matches func(topic string) bool) {
	for wake, topic := range t.subscribers.Range {
		if matches(topic.(string)) {
			select {
			case wake.(chan struct{}) <- struct{}{}:
			default:
			}
		}
	}
}
