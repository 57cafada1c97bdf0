package io.gameanalyzer;

import io.grpc.LoadBalancerProvider;
import io.grpc.LoadBalancerRegistry;
import io.grpc.NameResolverProvider;
import io.grpc.NameResolverRegistry;
import java.util.Map;

/** Makes up for a fat jar that has kept only one of gRPC's service files of the same name. */
final class Providers {
  private static final Map<String, String> RESOLVERS = Map.of(
      "dns", "io.grpc.internal.DnsNameResolverProvider",
      "unix", "io.grpc.netty.shaded.io.grpc.netty.UdsNameResolverProvider");
  private static final Map<String, String> BALANCERS = Map.of(
      "pick_first", "io.grpc.internal.PickFirstLoadBalancerProvider",
      "round_robin", "io.grpc.util.SecretRoundRobinLoadBalancerProvider$Provider");

  private Providers() {}

  static synchronized void ensureRegistered() {
    var resolvers = NameResolverRegistry.getDefaultRegistry();
    RESOLVERS.forEach((scheme, type) -> {
      if (resolvers.getProviderForScheme(scheme) == null) {
        resolvers.register((NameResolverProvider) make(type));
      }
    });
    var balancers = LoadBalancerRegistry.getDefaultRegistry();
    BALANCERS.forEach((policy, type) -> {
      if (balancers.getProvider(policy) == null) {
        balancers.register((LoadBalancerProvider) make(type));
      }
    });
  }

  private static Object make(String type) {
    try {
      return Class.forName(type).getConstructor().newInstance();
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException("gRPC lacks " + type + "; if this is a fat jar, merge its "
          + "service files, as with Maven's ServicesResourceTransformer", error);
    }
  }
}
