package gameanalyzer

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
)

const (
	// A server takes 128 at once, and HAProxy 100. One more would wait for another to end.
	callsOnAConnection = 100
	// While other replicas answer, one that has failed is tried again after this.
	reconnectAfter = time.Second
)

// replicas has a client's connections, and chooses the one that takes the next attempt.
type replicas struct {
	all []*replica
	// The caller's own connection, instead of those.
	given grpc.ClientConnInterface

	lock     sync.Mutex
	turn     int
	isClosed bool
}

// replica is one address. If that is a name with several, gRPC takes turns over those.
type replica struct {
	endpoint
	connections []*connection
	// How many servers it stood for, at its latest failure.
	size int
}

type connection struct {
	*grpc.ClientConn
	replica  *replica
	openedAt time.Time
	calls    int
}

// failures counts a call's failed attempts on each replica, since its latest pause or progress.
type failures map[*replica]int

func (f failures) add(replicas ...*replica) {
	for _, it := range replicas {
		f[it]++
	}
}

// choose gives nil while all that may yet answer are connecting. The wait for one began at since.
// The connection is held until it is released.
func (r *replicas) choose(failed failures, since time.Time) (*connection, error) {
	r.lock.Lock()
	defer r.lock.Unlock()
	left := r.left(failed)
	if len(left) == 0 {
		left = r.all
	}
	found, err := r.ready(left)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		if found, err = r.connections(left, since); err != nil {
			return nil, err
		}
		if len(r.all) > 1 {
			if slices.ContainsFunc(found, func(it *connection) bool { return !it.hasFailed() }) {
				return nil, nil
			}
			// The attempt will fail at once, and tell why.
			failed.add(left...)
		}
	}
	r.turn++
	chosen := found[r.turn%len(found)]
	chosen.calls++
	return chosen, nil
}

func (r *replicas) release(it *connection) {
	r.lock.Lock()
	defer r.lock.Unlock()
	it.calls--
	it.closeIfUnused()
}

// noteFailure counts an attempt against its replica, and finds how many servers that stands for.
func (r *replicas) noteFailure(ctx context.Context, failed failures, it *connection) {
	failed.add(it.replica)
	// One server may have an address of each family.
	byFamily := map[bool]int{}
	if it.replica.name != "" && it.GetState() == connectivity.Ready {
		ips, _ := net.DefaultResolver.LookupIPAddr(ctx, it.replica.name)
		for _, ip := range ips {
			byFamily[ip.IP.To4() == nil]++
		}
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	it.replica.size = max(1, byFamily[false], byFamily[true])
}

func (r *replicas) hasAnother(failed failures, mustBeReady bool) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	left := r.left(failed)
	ready, _ := r.ready(left)
	return len(ready) > 0 || len(left) > 0 && !mustBeReady
}

func (r *replicas) close() (err error) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.isClosed = true
	for _, replica := range r.all {
		for _, it := range replica.connections {
			err = errors.Join(err, it.Close())
		}
		replica.connections = nil
	}
	return err
}

func (r *replicas) left(failed failures) []*replica {
	return slices.DeleteFunc(slices.Clone(r.all), func(it *replica) bool { return failed[it] >= it.size })
}

func (r *replicas) ready(replicas []*replica) ([]*connection, error) {
	found, err := r.connections(replicas, time.Now().Add(-reconnectAfter))
	return slices.DeleteFunc(found, func(it *connection) bool { return it.GetState() != connectivity.Ready }), err
}

// connections gives one with room for each replica. A failed one from before stale is replaced,
// since it would back off where a new one connects at once.
func (r *replicas) connections(replicas []*replica, stale time.Time) (found []*connection, err error) {
	if r.isClosed {
		return nil, errClientClosed
	}
	for _, replica := range replicas {
		for _, it := range slices.Clone(replica.connections) {
			if it.hasFailed() && it.openedAt.Before(stale) {
				replica.connections = slices.DeleteFunc(replica.connections, func(other *connection) bool { return other == it })
				it.closeIfUnused()
			}
		}
		index := slices.IndexFunc(replica.connections, func(it *connection) bool { return it.calls < callsOnAConnection })
		if index < 0 {
			conn, err := grpc.NewClient(replica.target, replica.options...)
			if err != nil {
				return nil, err
			}
			index = len(replica.connections)
			replica.connections = append(replica.connections, &connection{ClientConn: conn, replica: replica, openedAt: time.Now()})
		}
		if it := replica.connections[index]; it.GetState() == connectivity.Idle {
			it.Connect()
		}
		found = append(found, replica.connections[index])
	}
	return found, nil
}

func (c *connection) hasFailed() bool { return c.GetState() == connectivity.TransientFailure }

// closeIfUnused is for one that has been replaced. A draining server may still be streaming over it.
func (c *connection) closeIfUnused() {
	if c.calls == 0 && !slices.Contains(c.replica.connections, c) {
		_ = c.Close()
	}
}
