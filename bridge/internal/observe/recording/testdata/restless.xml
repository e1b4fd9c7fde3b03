<root BTCPP_format="4" main_tree_to_execute="Restless">
  <BehaviorTree ID="Restless">
    <Repeat num_cycles="-1">
      <Sequence>
        <ForceSuccess>
          <Timeout msec="900">
            <ReactiveSequence>
              <IsOpen/>
              <IsNear/>
              <Sequence><Unlock/><Creep/><Go/><Say/></Sequence>
            </ReactiveSequence>
          </Timeout>
        </ForceSuccess>
        <Script code="laps += 1"/>
        <Sleep msec="130"/>
      </Sequence>
    </Repeat>
  </BehaviorTree>
  <BehaviorTree ID="Later">
    <KeepRunningUntilFailure><ReactiveSequence><HasTicket/><Rest/></ReactiveSequence></KeepRunningUntilFailure>
  </BehaviorTree>
</root>
