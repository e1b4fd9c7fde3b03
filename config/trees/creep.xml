<root BTCPP_format="4">
  <BehaviorTree ID="CreepForward">
    <!-- Creep runs until it is halted: for good on arrival, and for a while by either guard. -->
    <ReactiveFallback>
      <Condition ID="HasArrived"/>
      <ReactiveSequence>
        <WaitUntil><Condition ID="IsStopReleased"/></WaitUntil>
        <WaitUntil><Condition ID="IsWayClear"/></WaitUntil>
        <Action ID="Creep" speed="0.5"/>
      </ReactiveSequence>
    </ReactiveFallback>
  </BehaviorTree>
</root>
