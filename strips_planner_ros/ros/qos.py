"""The qualities of service that both ends of the planner's topics use."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

# A late subscriber still gets the newest message.
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

# A heartbeat that was delivered late would vouch for what the planner has since given up.
HEARTBEAT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)

# ROS's default depth of 10 would drop what comes in a burst, without a word.
REQUESTS = QoSProfile(depth=1000)
OBSERVATIONS = QoSProfile(depth=1000)
EVENTS = QoSProfile(depth=1000)
