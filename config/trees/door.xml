<root BTCPP_format="4">
  <BehaviorTree ID="Door">
    <RetryUntilSuccessful num_attempts="3">
      <Sequence name="Attempt">
        <!-- A retry restarts within the tick, so each attempt first waits for the door. -->
        <Timeout msec="30000">
          <WaitUntil name="WaitForDoor"><Condition ID="IsDoorOpen"/></WaitUntil>
        </Timeout>
        <!-- The guard is read on every tick. If it fails, the running goal is cancelled. -->
        <ReactiveSequence name="Guarded">
          <Condition ID="IsDoorOpen"/>
          <Sequence>
            <Action ID="ApproachDoor"/>
            <Action ID="WalkThrough"/>
          </Sequence>
        </ReactiveSequence>
      </Sequence>
    </RetryUntilSuccessful>
  </BehaviorTree>
</root>
