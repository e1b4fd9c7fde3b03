<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence>
      <Unlock/>
      <RetryUntilSuccessful num_attempts="9">
        <ReactiveSequence><IsOpen/><Go/></ReactiveSequence>
      </RetryUntilSuccessful>
      <Say/>
    </Sequence>
  </BehaviorTree>
</root>
